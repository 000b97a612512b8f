cmake_minimum_required(VERSION 3.21)
project(hone VERSION 0.1.0 LANGUAGES CXX)

option(HONE_CHECKED "Verify the IR and the kept analyses after every pass" OFF)
option(HONE_FUZZ "Build the libFuzzer target, with the sanitizers; needs Clang" OFF)
option(HONE_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
option(HONE_UNITY "Compile the library as one unit; without, an edit rebuilds sooner" ON)
option(HONE_TESTS "Build the tests, which need GoogleTest and SPIRV-Tools" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  # Without contraction, float results do not depend on whether the host has a fused multiply-add.
  add_compile_options(-Wall -Wextra -Wshadow -ffp-contract=off)
  # Lets the linker drop what a program does not use.
  add_compile_options(-ffunction-sections -fdata-sections)
endif()

if(HONE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
if(HONE_SANITIZE OR HONE_FUZZ)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/KhronosTools.cmake)

add_subdirectory(src)
if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()

if(HONE_TESTS)
  enable_testing()
  add_subdirectory(tests)
elseif(HONE_FUZZ)
  add_subdirectory(tests/generator)
  add_subdirectory(tests/fuzz)
endif()
