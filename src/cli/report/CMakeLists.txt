# The page is one text inside the program. It is written as numbers, since compilers limit the length of a literal.
foreach(part html css js)
  file(READ page/page.${part} ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.${part})
endforeach()
string(CONFIGURE "${html}" page @ONLY)
string(HEX "${page}" page)
string(REGEX REPLACE "(..)" "'\\\\x\\1',\n" page "${page}")
file(CONFIGURE OUTPUT page.inc CONTENT "${page}")

add_library(hone_report STATIC
  array_remarks.cpp diff_command.cpp instruction_classes.cpp loop_remarks.cpp record.cpp record_json.cpp
  remarks.cpp removed_variables.cpp report_writer.cpp)
target_include_directories(hone_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hone_report PUBLIC hone::hone hone_cli_support hone_grammar)
hone_compile_by_folder(hone_report)

find_package(nlohmann_json 3.9 QUIET)
if(nlohmann_json_FOUND)
  target_sources(hone_report PRIVATE report_reader.cpp)
  target_link_libraries(hone_report PRIVATE nlohmann_json::nlohmann_json)
else()
  message(STATUS "nlohmann/json not found: building without hone diff")
  target_sources(hone_report PRIVATE no_report_reader.cpp)
endif()
