add_executable(try_debug_info annotate.cpp canonical_form.cpp debugger.cpp try_debug_info.cpp watch.cpp)
target_link_libraries(try_debug_info PRIVATE hone_trial hone_check hone_spirv_tools)
add_test(NAME GeneratedPrograms.DebugInformationChangesNoCode COMMAND try_debug_info 0 112)
set_tests_properties(GeneratedPrograms.DebugInformationChangesNoCode PROPERTIES TIMEOUT 600
  FAIL_REGULAR_EXPRESSION " 0 values seen")
# Older validators refuse the inputs: they let no DebugGlobalVariable describe a specialization constant.
if(NOT HONE_CURRENT_TOOLS)
  set_tests_properties(GeneratedPrograms.DebugInformationChangesNoCode PROPERTIES DISABLED ON)
endif()
