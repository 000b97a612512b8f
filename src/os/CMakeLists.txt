# All that the programs need from the operating system. The library uses none of it.
add_library(hone_os STATIC files_posix.cpp plugins_posix.cpp)
target_include_directories(hone_os PUBLIC ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hone_os PRIVATE ${CMAKE_DL_LIBS})
