# What any of the project's programs needs to take flags, read modules and complain.
add_library(hone_cli_support STATIC arguments.cpp messages.cpp module_file.cpp)
target_link_libraries(hone_cli_support PUBLIC hone_os)

add_library(hone_self_check STATIC self_check.cpp)
target_link_libraries(hone_self_check PUBLIC hone::hone hone_check)

add_executable(hone
  check_command.cpp
  constant_data.cpp
  main.cpp
  optimize_command.cpp
  optimize_request.cpp
  time_report.cpp
  validation.cpp
)
target_link_libraries(hone PRIVATE hone::hone hone_cli_support hone_self_check)
target_compile_definitions(hone PRIVATE HONE_VALIDATOR_FILE="hone-validator${CMAKE_SHARED_MODULE_SUFFIX}")
if(TARGET hone_validator)
  add_dependencies(hone hone_validator)
endif()

# Loading the shared C++ runtime takes longer than optimizing most shaders.
if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND NOT HONE_SANITIZE)
  target_link_options(hone PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections,--as-needed)
endif()

install(TARGETS hone)
