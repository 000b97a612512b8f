# The public interface of SPIRV-Tools' optimizer library, on top of hone. It needs neither its headers nor its libraries.
add_library(hone_compat SHARED c_functions.cpp core_library.cpp create_passes.cpp optimizer.cpp run.cpp)
add_library(hone::spirv_tools_opt ALIAS hone_compat)
target_include_directories(hone_compat PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hone_compat PRIVATE hone::hone ${CMAKE_DL_LIBS})
hone_limit_exports(hone_compat exports.map)
# A folder of its own keeps it from shadowing the original by accident.
set_target_properties(hone_compat PROPERTIES
  OUTPUT_NAME SPIRV-Tools-opt
  EXPORT_NAME spirv_tools_opt
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compat
  UNITY_BUILD ${HONE_UNITY})
# The functions of libSPIRV-Tools are left for the process to supply, once they are called.
target_compile_options(hone_compat PRIVATE -fplt)
target_link_options(hone_compat PRIVATE LINKER:-z,lazy LINKER:-z,undefs)
