find_program(HONE_SPIRV_CROSS spirv-cross REQUIRED)

set(binaries)
function(compile_shader name source)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${source})
  add_custom_command(OUTPUT ${name}.spv DEPENDS ${source}
    COMMAND ${HONE_GLSLANG} --quiet -V ${ARGN} ${source} -o ${name}.spv VERBATIM)
  set(binaries ${binaries} ${name}.spv PARENT_SCOPE)
endfunction()

compile_shader(resources resources.frag)
compile_shader(resources_1_4 resources.frag --target-env spirv1.4)
compile_shader(resources_with_debug_info resources.frag -gV --target-env vulkan1.1)
compile_shader(loop loop.frag)
compile_shader(loops_for_webgl loops_for_webgl.frag)
compile_shader(calls calls.frag)
compile_shader(calls_with_lines calls.frag -g --target-env vulkan1.1)
compile_shader(calls_with_debug_info calls.frag -gVS)
compile_shader(initializer_with_debug_info initializer.frag -gVS)
compile_shader(values_with_debug_info values.frag -gV)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
hone_add_test(contract_test
  SOURCES spirv.cpp ${tests} ${binaries}
  LIBRARIES hone::hone hone_spirv_tools hone_test_process
  DEFINITIONS HONE_SHADERS="${CMAKE_CURRENT_BINARY_DIR}" HONE_SPIRV_CROSS="${HONE_SPIRV_CROSS}")
