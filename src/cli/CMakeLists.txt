# Nothing here is hot, and each page of it costs a run memory.
if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  add_compile_options($<$<CONFIG:Release>:-Os>)
endif()

set(validator_place HONE_VALIDATOR_FILE="hone-validator${CMAKE_SHARED_MODULE_SUFFIX}")

# What any of the project's programs needs to take flags, read modules and complain.
file(GLOB support_sources CONFIGURE_DEPENDS common/*.cpp files/*.cpp)
add_library(hone_cli_support STATIC ${support_sources})
target_link_libraries(hone_cli_support PUBLIC hone_os)
target_include_directories(hone_cli_support PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(hone_cli_support PRIVATE ${validator_place})
hone_compile_by_folder(hone_cli_support)

add_library(hone_self_check STATIC optimize/self_check.cpp)
target_link_libraries(hone_self_check PUBLIC hone::hone hone_check)

add_subdirectory(report)

file(GLOB program_sources CONFIGURE_DEPENDS *.cpp batch/*.cpp optimize/*.cpp)
list(REMOVE_ITEM program_sources ${CMAKE_CURRENT_SOURCE_DIR}/optimize/self_check.cpp)
add_executable(hone ${program_sources})
add_executable(hone::program ALIAS hone)
find_package(Threads REQUIRED)
target_link_libraries(hone PRIVATE hone::hone hone_cli_support hone_report hone_self_check Threads::Threads)
target_compile_definitions(hone PRIVATE ${validator_place})
hone_compile_by_folder(hone)
if(TARGET hone_validator)
  add_dependencies(hone hone_validator)
endif()

target_link_libraries(hone PRIVATE $<TARGET_OBJECTS:hone_cli_support> $<TARGET_OBJECTS:hone_os> "${busy_objects}")

# Loading the shared C++ runtime takes longer than optimizing most shaders.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT HONE_SANITIZE)
  target_link_options(hone PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)
elseif(MINGW)
  target_link_options(hone PRIVATE -static LINKER:--gc-sections)
endif()
