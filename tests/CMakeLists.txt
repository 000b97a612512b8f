find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

if(NOT TARGET hone_spirv_tools OR NOT HONE_GLSLANG)
  message(FATAL_ERROR "The tests need SPIRV-Tools and glslang. scripts/test installs them.")
endif()

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# hone_add_test(NAME SOURCES file... [LIBRARIES target...] [DEFINITIONS macro...] [INTERNAL] [OWN_MAIN])
#
# Builds the GoogleTest program NAME and registers each of its tests with CTest. Its sources can include from src/ and
# tests/. A test that needs the newest Khronos tools says `if (!HONE_CURRENT_TOOLS) GTEST_SKIP() << ...`. An INTERNAL
# test includes the IR, and so is compiled with the same sanitizers as the library.
function(hone_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "INTERNAL;OWN_MAIN" "" "SOURCES;LIBRARIES;DEFINITIONS")
  add_executable(${name} ${arg_SOURCES})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_compile_definitions(${name} PRIVATE HONE_CURRENT_TOOLS=${HONE_CURRENT_TOOLS} ${arg_DEFINITIONS})
  # Most of a test's compile time goes to GoogleTest's templates: as one unit they are made once, and they are not what
  # the sanitizers are there to watch.
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${HONE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(HONE_SANITIZE AND NOT arg_INTERNAL)
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
  endif()
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gmock GTest::gtest Threads::Threads)
  if(NOT arg_OWN_MAIN)
    target_link_libraries(${name} PRIVATE GTest::gtest_main)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

set(HONE_GRAMMAR_DIR "" CACHE PATH "include/spirv/unified1 of SPIRV-Headers 1.4.350, to check the generated tables")
add_test(NAME Grammar.TablesAreWhatTheGeneratorWrites
  COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tools/generate_grammar.py --check "${HONE_GRAMMAR_DIR}")
if(NOT HONE_GRAMMAR_DIR)
  set_tests_properties(Grammar.TablesAreWhatTheGeneratorWrites PROPERTIES DISABLED ON)
endif()

add_test(NAME Guards.CanFail COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/guards_test.py)
add_test(NAME Figures.ChartShowsTheTable COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/draw_figures.py --check)

add_subdirectory(samples)
add_subdirectory(api)
add_subdirectory(cli)
add_subdirectory(report)
add_subdirectory(bench)
add_subdirectory(generator)
add_subdirectory(debug)
add_subdirectory(fuzz)
add_subdirectory(filetests)
add_subdirectory(contract)
add_subdirectory(core)
add_subdirectory(rules)
add_subdirectory(check)
add_subdirectory(specialize)
add_subdirectory(stages)
if(TARGET hone_compat)
  add_subdirectory(compat)
endif()
if(HONE_INSTALL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(package)
endif()
