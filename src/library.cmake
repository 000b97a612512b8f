file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
  analysis/*.cpp api/*.cpp binary/*.cpp ir/*.cpp passes/*.cpp pipeline/*.cpp specialize/*.cpp stages/*.cpp
  support/*.cpp)
file(GLOB rule_files CONFIGURE_DEPENDS passes/algebraic/rules/*.rules)
hone_compile_rules(standard_rules ${rule_files})
add_library(hone_library STATIC ${library_sources} ${CMAKE_CURRENT_BINARY_DIR}/standard_rules.cpp
  $<TARGET_OBJECTS:hone_grammar>)
add_library(hone::hone ALIAS hone_library)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC rations inlining for each translation unit, and these are whole folders.
  target_compile_options(hone_library PRIVATE --param=inline-unit-growth=120)
endif()
hone_compile_by_folder(hone_library)

# A process pays, in time and memory, for each stretch of its code that it touches. So a program links `busy_objects`
# side by side, and the archive adds the rest. They are the folders that -O runs, less the files that it does not.
string(JOIN "|" busy_folders algebraic analysis api binary calls constants control_flow debug globals ir lowering
  memory motion pipeline support values variables)
set(busy_objects "$<FILTER:$<TARGET_OBJECTS:hone_library>,INCLUDE,[/_](${busy_folders})(_cxx|/[^/]*$)>")
set_source_files_properties(analysis/liveness.cpp analysis/verifier.cpp ir/printer.cpp passes/calls/call_chooser.cpp
  passes/calls/copy_sizes.cpp passes/calls/merge_functions.cpp passes/calls/propagate_arguments.cpp
  passes/debug/strip_nonsemantic.cpp passes/variables/buffer_layout.cpp passes/variables/constant_buffer.cpp
  pipeline/legalization.cpp PROPERTIES UNITY_GROUP seldom)
# These stay apart from those, since a DLL has its own copy of the API.
set_source_files_properties(api/optimize_pipeline.cpp api/specialize.cpp api/unknown_flag.cpp
  PROPERTIES UNITY_GROUP api_seldom)

set_target_properties(hone_library PROPERTIES OUTPUT_NAME hone EXPORT_NAME hone)

if(WIN32)
  # A DLL's exports are marked in its objects, and no program that links the static library should get those marks.
  set(api_sources ${library_sources})
  list(FILTER api_sources INCLUDE REGEX "/api/[^/]*$")
  add_library(hone_shared SHARED ${api_sources})
  target_compile_definitions(hone_shared PRIVATE HONE_BUILDING_DLL)
  target_link_libraries(hone_shared PRIVATE hone_library)
else()
  add_library(hone_shared SHARED $<TARGET_OBJECTS:hone_library>)
  add_dependencies(hone_shared hone_library)
  hone_limit_exports(hone_shared api/exports.map)
endif()
add_library(hone::shared ALIAS hone_shared)
# The C++ structs can grow with each minor release. MSVC would give two libraries and the program the same files.
set_target_properties(hone_shared PROPERTIES OUTPUT_NAME $<IF:$<BOOL:${MSVC}>,libhone,hone> EXPORT_NAME shared
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

foreach(target hone_library hone_shared)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:hone_grammar>)
  target_compile_definitions(${target} PRIVATE HONE_VERSION="${PROJECT_VERSION}")
endforeach()

# What a program in C has to link beside the static library.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(REMOVE_DUPLICATES cxx_runtime)
foreach(library IN LISTS cxx_runtime)
  target_link_libraries(hone_library INTERFACE $<$<LINK_LANGUAGE:C>:${library}>)
endforeach()
set(HONE_CXX_RUNTIME ${cxx_runtime} PARENT_SCOPE)

# Whatever sees the internal headers must agree on this, and it sees them through the grammar's include path.
if(HONE_CHECKED)
  target_compile_definitions(hone_grammar PUBLIC HONE_CHECKED)
endif()
