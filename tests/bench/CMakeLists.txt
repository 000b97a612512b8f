hone_add_test(bench_test
  SOURCES bench_test.cpp
  LIBRARIES hone_bench_parts hone_test_process hone_test_samples
  DEFINITIONS HONE_BENCH="$<TARGET_FILE:hone-bench>" HONE_BENCH_SUBJECT="$<TARGET_FILE:hone-bench-subject>"
)
add_dependencies(bench_test hone-bench)
