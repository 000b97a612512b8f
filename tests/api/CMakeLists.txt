hone_add_test(api_test SOURCES c_api_test.cpp context_test.cpp options_test.cpp scarce_memory.cpp
  LIBRARIES hone::hone hone_test_samples)

add_test(NAME Example.OptimizesTheExampleShader
  COMMAND hone-example ${CMAKE_CURRENT_BINARY_DIR}/../samples/forward_lighting.spv example.spv)
add_test(NAME Example.InCOptimizesTheExampleShader
  COMMAND hone-c-example ${CMAKE_CURRENT_BINARY_DIR}/../samples/forward_lighting.spv c_example.spv -O)
