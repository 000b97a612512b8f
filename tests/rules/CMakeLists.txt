file(GLOB rule_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/passes/algebraic/rules/*.rules)
set(with_compiler ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_SOURCE_DIR}/tools PYTHONDONTWRITEBYTECODE=1)

add_custom_command(OUTPUT examples.txt
  COMMAND ${with_compiler} ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/examples.py examples.txt ${rule_files}
  DEPENDS examples.py instances.py ${HONE_RULE_COMPILER} ${rule_files}
  COMMENT "Writing examples of the rules"
  VERBATIM)
hone_compile_rules(cyclic_rules ${CMAKE_CURRENT_SOURCE_DIR}/cyclic.rules)

# A rule takes milliseconds, so CTest runs them all in one process.
add_executable(rules_test rules_test.cpp cyclic_rules.cpp examples.txt)
target_compile_definitions(rules_test PRIVATE HONE_RULE_EXAMPLES="${CMAKE_CURRENT_BINARY_DIR}/examples.txt")
target_link_libraries(rules_test PRIVATE hone_text_form hone_check hone_spirv_tools GTest::gmock GTest::gtest_main)
add_test(NAME Rules.EachFiresAndKeepsTheResult COMMAND rules_test --gtest_brief=1)

# A distribution installs Z3 for its own Python, which need not be the first on the path.
foreach(python ${Python3_EXECUTABLE} /usr/bin/python3 "")
  if(NOT python)
    message(FATAL_ERROR "The tests need Z3's Python module. scripts/test installs it.")
  endif()
  execute_process(COMMAND ${python} -c "import z3" RESULT_VARIABLE failed ERROR_QUIET)
  if(NOT failed)
    set(with_z3 ${with_compiler} ${python})
    break()
  endif()
endforeach()
add_test(NAME Rules.AreProved COMMAND ${with_z3} ${CMAKE_CURRENT_SOURCE_DIR}/prover.py ${rule_files})
add_test(NAME Rules.MistakesAreRejected COMMAND ${with_z3} ${CMAKE_CURRENT_SOURCE_DIR}/compiler_test.py)
set_tests_properties(Rules.AreProved PROPERTIES PROCESSORS 2 TIMEOUT 1800)
