hone_add_test(core_test
  SOURCES analysis_test.cpp arithmetic_test.cpp checks_test.cpp limits_test.cpp pool_test.cpp reader_test.cpp
          support_test.cpp
  LIBRARIES hone_text_form hone_spirv_tools hone_test_samples)
