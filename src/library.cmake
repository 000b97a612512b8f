file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
  analysis/*.cpp api/*.cpp binary/*.cpp ir/*.cpp passes/*.cpp pipeline/*.cpp support/*.cpp)
file(GLOB rule_files CONFIGURE_DEPENDS passes/algebraic/rules/*.rules)
hone_compile_rules(standard_rules ${rule_files})
add_library(hone_library STATIC ${library_sources} standard_rules.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/standard_rules.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(hone::hone ALIAS hone_library)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC rations inlining for each translation unit, and this one is the whole library.
  target_compile_options(hone_library PRIVATE --param=inline-unit-growth=300)
endif()
# As one translation unit the library compiles in a third of the time, and its layers inline into each other.
set_target_properties(hone_library PROPERTIES OUTPUT_NAME hone UNITY_BUILD ${HONE_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(hone_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(hone_library PUBLIC cxx_std_20)
target_link_libraries(hone_library PRIVATE hone_grammar)
target_compile_definitions(hone_library PRIVATE HONE_VERSION="${PROJECT_VERSION}")

# Whatever sees the internal headers must agree on this, and it sees them through the grammar's include path.
if(HONE_CHECKED)
  target_compile_definitions(hone_grammar PUBLIC HONE_CHECKED)
endif()
