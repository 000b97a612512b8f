if(UNIX AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(HONE_ELF ON)
else()
  set(HONE_ELF OFF)
endif()

# hone_limit_exports(TARGET VERSION_SCRIPT): the shared library exports what the script lists, and calls its own copies.
function(hone_limit_exports target script)
  if(HONE_ELF)
    cmake_path(ABSOLUTE_PATH script)
    target_link_options(${target} PRIVATE LINKER:--version-script=${script} LINKER:-Bsymbolic-functions,--gc-sections)
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${script})
  endif()
endfunction()
