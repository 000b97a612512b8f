add_library(hone_bench_parts STATIC module_size.cpp statistics.cpp)
target_include_directories(hone_bench_parts PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hone_bench_parts PUBLIC hone_grammar)

add_library(hone_bench_subject OBJECT subject.cpp)
target_include_directories(hone_bench_subject PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(hone_bench_subject PUBLIC hone::hone)

# This build of hone, in a form that any build's benchmark can load.
add_library(hone-bench-subject MODULE)
set_target_properties(hone-bench-subject PROPERTIES PREFIX "")
target_link_libraries(hone-bench-subject PRIVATE hone_bench_subject)

add_executable(hone-bench contenders.cpp main.cpp race.cpp report.cpp specializers.cpp workload.cpp)
target_link_libraries(hone-bench PRIVATE hone_bench_parts hone_bench_subject hone_cli_support)
add_dependencies(hone-bench hone-bench-subject)
if(TARGET hone_spirv_tools_opt)
  target_link_libraries(hone-bench PRIVATE hone_spirv_tools_opt)
  target_compile_definitions(hone-bench PRIVATE HONE_BENCH_SPIRV_OPT)
endif()
