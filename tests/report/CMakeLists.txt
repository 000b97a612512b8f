add_executable(write_many_records write_many_records.cpp)
target_link_libraries(write_many_records PRIVATE hone_report)

# These are in Python, whose JSON reader owes nothing to hone's.
set(suites Contents Files Diff Page)
foreach(suite IN LISTS suites)
  string(TOLOWER ${suite} file)
  add_test(NAME Reports.${suite} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/${file}_test.py)
  set(environment HONE=$<TARGET_FILE:hone> GLSLANG=${HONE_GLSLANG} WRITE_MANY_RECORDS=$<TARGET_FILE:write_many_records>
    SANITIZED=$<BOOL:${HONE_SANITIZE}>)
  set_tests_properties(Reports.${suite} PROPERTIES ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
