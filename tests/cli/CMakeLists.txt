add_library(hone_faulty_disk MODULE faulty_disk.cpp)
add_library(hone_strict_validator MODULE strict_validator.cpp)
target_include_directories(hone_strict_validator PRIVATE ${PROJECT_SOURCE_DIR}/src)
set_target_properties(hone_faulty_disk hone_strict_validator PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(hone_test_process STATIC process.cpp)
target_include_directories(hone_test_process PUBLIC ${PROJECT_SOURCE_DIR}/tests)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
hone_add_test(cli_test
  SOURCES ${tests}
  LIBRARIES hone::hone hone_test_process hone_test_samples
  DEFINITIONS
    HONE_SANITIZED=$<BOOL:${HONE_SANITIZE}>
    HONE_PROGRAM="$<TARGET_FILE:hone>"
    HONE_PYTHON="${Python3_EXECUTABLE}"
    HONE_VALIDATOR="$<TARGET_FILE:hone_validator>"
    HONE_STRICT_VALIDATOR="$<TARGET_FILE:hone_strict_validator>"
    HONE_FAULTY_DISK="$<TARGET_FILE:hone_faulty_disk>"
)
add_dependencies(cli_test hone hone_faulty_disk hone_strict_validator)
