add_executable(try_debug_info annotate.cpp canonical_form.cpp debugger.cpp try_debug_info.cpp watch.cpp)
target_link_libraries(try_debug_info PRIVATE hone_trial hone_check hone_spirv_tools)

function(try_seeds name first count)
  add_test(NAME GeneratedPrograms.${name} COMMAND try_debug_info ${first} ${count})
  set_tests_properties(GeneratedPrograms.${name} PROPERTIES TIMEOUT 600 FAIL_REGULAR_EXPRESSION " 0 values seen")
  # Older validators refuse the inputs: they let no DebugGlobalVariable describe a specialization constant.
  if(NOT HONE_CURRENT_TOOLS)
    set_tests_properties(GeneratedPrograms.${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

try_seeds(DebugInformationChangesNoCode 0 112)
try_seeds(AnInitializerOutdatesWhatAnEarlierCallLeft 1706 1)
try_seeds(AnOutputParameterStartsUnknown 1733 1)
try_seeds(ANarrowedVectorIsNotShownWhole 4744 1)
try_seeds(LeavingSsaIgnoresTheOrderOfTheInputsBlocks 8300 1)
