add_library(hone_grammar STATIC grammar/grammar.cpp grammar/requirements.cpp)
target_include_directories(hone_grammar PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

include(library.cmake)

add_subdirectory(check)
add_subdirectory(os)
if(TARGET hone_spirv_tools)
  add_subdirectory(validator)
endif()
add_subdirectory(cli)
if(HONE_ELF)
  add_subdirectory(compat)
endif()
