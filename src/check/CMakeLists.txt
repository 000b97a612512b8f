# The reference interpreter. It links the grammar and nothing else of hone's.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_check STATIC ${sources})
target_link_libraries(hone_check PUBLIC hone_grammar)
hone_compile_by_folder(hone_check)
