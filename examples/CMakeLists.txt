add_executable(hone-example optimize_file.cpp)
target_link_libraries(hone-example PRIVATE hone::hone)
