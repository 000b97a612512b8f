file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
hone_add_test(core_test INTERNAL SOURCES ${sources}
  LIBRARIES hone_text_form hone_check hone_spirv_tools hone_test_samples)
