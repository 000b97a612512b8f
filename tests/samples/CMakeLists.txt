set(shader ${PROJECT_SOURCE_DIR}/examples/forward_lighting.frag)
set(binary ${CMAKE_CURRENT_BINARY_DIR}/forward_lighting.spv)
add_custom_command(OUTPUT ${binary} DEPENDS ${shader} COMMAND ${HONE_GLSLANG} --quiet -V ${shader} -o ${binary} VERBATIM)

add_library(hone_test_samples STATIC samples.cpp ${binary})
target_include_directories(hone_test_samples PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(hone_test_samples PRIVATE HONE_EXAMPLE_SHADER="${binary}")
target_link_libraries(hone_test_samples PRIVATE hone_spirv_tools)
