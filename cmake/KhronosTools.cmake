# Looks for the Khronos tools, all of which are optional. CMAKE_PREFIX_PATH chooses among several installations.
#
#   hone_spirv_tools       target: the assembler, disassembler and validator; exists only if they were found
#   hone_spirv_tools_opt   target: spirv-opt as a library, likewise
#   HONE_GLSLANG, HONE_SPIRV_AS, HONE_SPIRV_DIS, HONE_SPIRV_VAL, HONE_SPIRV_REDUCE   paths of the programs
#   HONE_SPIRV_TOOLS_VERSION   such as 2026.4
#   HONE_CURRENT_TOOLS     whether that is 2026.4 or later; also a macro, 1 or 0, for users of the two targets

find_path(HONE_SPIRV_TOOLS_INCLUDE spirv-tools/libspirv.h)
find_library(HONE_SPIRV_TOOLS_LIBRARY SPIRV-Tools)
find_library(HONE_SPIRV_TOOLS_OPT_LIBRARY SPIRV-Tools-opt)
find_program(HONE_GLSLANG glslangValidator)
find_program(HONE_SPIRV_AS spirv-as)
find_program(HONE_SPIRV_DIS spirv-dis)
find_program(HONE_SPIRV_VAL spirv-val)
find_program(HONE_SPIRV_REDUCE spirv-reduce)

# Neither the headers nor the CMake package state a version, so the validator that came with them is asked.
set(HONE_SPIRV_TOOLS_VERSION 0)
if(HONE_SPIRV_VAL)
  execute_process(COMMAND ${HONE_SPIRV_VAL} --version OUTPUT_VARIABLE banner ERROR_VARIABLE banner)
  if(banner MATCHES "SPIRV-Tools v?([0-9]+\\.[0-9]+)")
    set(HONE_SPIRV_TOOLS_VERSION ${CMAKE_MATCH_1})
  endif()
endif()
if(HONE_SPIRV_TOOLS_VERSION VERSION_GREATER_EQUAL 2026.4)
  set(HONE_CURRENT_TOOLS 1)
else()
  set(HONE_CURRENT_TOOLS 0)
endif()

if(HONE_SPIRV_TOOLS_INCLUDE AND HONE_SPIRV_TOOLS_LIBRARY)
  message(STATUS "SPIRV-Tools ${HONE_SPIRV_TOOLS_VERSION}: ${HONE_SPIRV_TOOLS_LIBRARY}")
  add_library(hone_spirv_tools UNKNOWN IMPORTED)
  set_target_properties(hone_spirv_tools PROPERTIES IMPORTED_LOCATION ${HONE_SPIRV_TOOLS_LIBRARY})
  target_include_directories(hone_spirv_tools INTERFACE ${HONE_SPIRV_TOOLS_INCLUDE})
  target_compile_definitions(hone_spirv_tools INTERFACE HONE_CURRENT_TOOLS=${HONE_CURRENT_TOOLS})

  if(HONE_SPIRV_TOOLS_OPT_LIBRARY)
    add_library(hone_spirv_tools_opt UNKNOWN IMPORTED)
    set_target_properties(hone_spirv_tools_opt PROPERTIES IMPORTED_LOCATION ${HONE_SPIRV_TOOLS_OPT_LIBRARY})
    target_link_libraries(hone_spirv_tools_opt INTERFACE hone_spirv_tools)
  endif()
else()
  message(STATUS "SPIRV-Tools not found: building without --validate")
endif()
