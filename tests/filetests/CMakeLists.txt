# The text form's parser, for any test that wants to write a module briefly.
add_library(hone_text_form STATIC
  listing.cpp module_builder.cpp operand_parser.cpp parser.cpp source.cpp symbols.cpp tokens.cpp)
target_include_directories(hone_text_form PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hone_text_form PUBLIC hone::hone hone_grammar)
hone_compile_by_folder(hone_text_form)

# A case takes milliseconds, so CTest runs them all in one process.
add_executable(file_test main.cpp runner.cpp runner_test.cpp test_file.cpp text_form_test.cpp)
target_compile_definitions(file_test PRIVATE HONE_CASES="${CMAKE_CURRENT_SOURCE_DIR}/cases")
hone_compile_by_folder(file_test)
target_link_libraries(file_test PRIVATE
  hone_text_form hone_check hone_spirv_tools hone_test_samples GTest::gmock GTest::gtest)
add_test(NAME FileTests COMMAND file_test --gtest_brief=1)
