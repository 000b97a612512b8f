set(binaries)
function(compile_for_specializing name source)
  add_custom_command(OUTPUT ${name}.spv DEPENDS ${source}
    COMMAND ${HONE_GLSLANG} --quiet -V ${ARGN} ${source} -o ${name}.spv VERBATIM)
  set(binaries ${binaries} ${name}.spv PARENT_SCOPE)
endfunction()

compile_for_specializing(material ${PROJECT_SOURCE_DIR}/examples/material.frag)
compile_for_specializing(material_with_lines ${PROJECT_SOURCE_DIR}/examples/material.frag -g)
compile_for_specializing(material_with_debug_info ${PROJECT_SOURCE_DIR}/examples/material.frag -gVS)
compile_for_specializing(tiles ${CMAKE_CURRENT_SOURCE_DIR}/tiles.comp --target-env spirv1.4)

hone_add_test(specialize_test
  SOURCES flag_test.cpp generated_test.cpp prepared_test.cpp ../api/scarce_memory.cpp ../contract/spirv.cpp ${binaries}
  LIBRARIES hone::hone hone_check hone_generator hone_spirv_tools hone_test_process hone_test_samples
  DEFINITIONS HONE_SHADERS="${CMAKE_CURRENT_BINARY_DIR}" HONE_PROGRAM="$<TARGET_FILE:hone>")
add_dependencies(specialize_test hone)

add_test(NAME Example.SpecializesTheMaterialShader COMMAND hone-specialize-example material.spv)
