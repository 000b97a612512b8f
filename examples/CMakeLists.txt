add_executable(hone-example optimize_file.cpp)
target_link_libraries(hone-example PRIVATE hone::hone)

add_executable(hone-c-example optimize_file.c)
set_target_properties(hone-c-example PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(hone-c-example PRIVATE hone::hone)

add_executable(hone-specialize-example specialize_file.cpp)
target_link_libraries(hone-specialize-example PRIVATE hone::hone)

add_executable(hone-pipeline-example optimize_pipeline.cpp)
target_link_libraries(hone-pipeline-example PRIVATE hone::hone)
