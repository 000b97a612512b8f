file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
  analysis/*.cpp api/*.cpp binary/*.cpp ir/*.cpp passes/*.cpp pipeline/*.cpp support/*.cpp)
file(GLOB rule_files CONFIGURE_DEPENDS passes/algebraic/rules/*.rules)
hone_compile_rules(standard_rules ${rule_files})
add_library(hone_library STATIC ${library_sources} standard_rules.cpp)
add_library(hone::hone ALIAS hone_library)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC rations inlining for each translation unit, and these are whole folders.
  target_compile_options(hone_library PRIVATE --param=inline-unit-growth=120)
endif()
# A folder as one translation unit compiles in a third of the time, and its files inline into each other.
foreach(source IN LISTS library_sources)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(folder ${folder} NAME)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(hone_library PROPERTIES OUTPUT_NAME hone UNITY_BUILD ${HONE_UNITY} UNITY_BUILD_MODE GROUP)
target_include_directories(hone_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(hone_library PUBLIC cxx_std_20)
target_link_libraries(hone_library PRIVATE hone_grammar)
target_compile_definitions(hone_library PRIVATE HONE_VERSION="${PROJECT_VERSION}")

# Whatever sees the internal headers must agree on this, and it sees them through the grammar's include path.
if(HONE_CHECKED)
  target_compile_definitions(hone_grammar PUBLIC HONE_CHECKED)
endif()
