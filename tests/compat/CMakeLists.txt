# A caller of spirv-opt: it includes SPIRV-Tools' own headers, and links hone's library in place of the original.
hone_add_test(compat_test
  SOURCES optimizer_test.cpp
  LIBRARIES hone::spirv_tools_opt hone_spirv_tools hone::hone hone_test_samples)

# Stands in for a release of SPIRV-Tools from the future.
add_executable(future_release future_release.cpp)
target_link_libraries(future_release PRIVATE hone::spirv_tools_opt hone_spirv_tools)
add_test(NAME Compat.RefusesTheOptionsOfAnUnknownRelease COMMAND future_release)
set_tests_properties(Compat.RefusesTheOptionsOfAnUnknownRelease PROPERTIES
  PASS_REGULAR_EXPRESSION "SPIRV-Tools 'v2099.1' is unknown.*with options: failed, without: ran")

add_test(NAME Compat.ExportsWhatTheOriginalDoes
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare_symbols.py
    ${CMAKE_NM} $<TARGET_FILE:hone_compat> ${HONE_SPIRV_TOOLS_OPT_LIBRARY})

cmake_path(GET HONE_GLSLANG PARENT_PATH tools)
add_test(NAME Compat.GlslangRunsOnIt
  COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/check_glslang.py --build ${PROJECT_BINARY_DIR}
    --tools ${tools} ${PROJECT_SOURCE_DIR}/examples ${CMAKE_CURRENT_SOURCE_DIR}/shaders)

# Debian's glslang has its optimizer linked in, and its libraries are static.
if(NOT HONE_CURRENT_TOOLS)
  set_tests_properties(Compat.ExportsWhatTheOriginalDoes Compat.GlslangRunsOnIt PROPERTIES DISABLED ON)
endif()
