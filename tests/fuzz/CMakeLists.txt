add_library(hone_fuzz_support STATIC examine.cpp mutator.cpp)
target_link_libraries(hone_fuzz_support PUBLIC hone_test_optimizer)

if(HONE_FUZZ)
  add_executable(hone-fuzz fuzz_target.cpp)
  target_link_libraries(hone-fuzz PRIVATE hone_fuzz_support)
  target_link_options(hone-fuzz PRIVATE -fsanitize=fuzzer)
  # Only hone's own coverage should guide the search.
  foreach(target hone-fuzz hone_fuzz_support hone_test_optimizer hone_generator)
    target_compile_options(${target} PRIVATE -fno-sanitize=fuzzer-no-link)
  endforeach()
endif()

if(HONE_TESTS)
  hone_add_test(fuzz_test SOURCES fuzz_test.cpp LIBRARIES hone_fuzz_support)
endif()
