add_library(hone_library STATIC
  analysis/cache.cpp
  analysis/call_graph.cpp
  analysis/constructs.cpp
  analysis/dominance.cpp
  analysis/local_uses.cpp
  analysis/soundness.cpp
  analysis/verifier.cpp
  api/context.cpp
  binary/annotation_reader.cpp
  binary/decoder.cpp
  binary/encoder.cpp
  binary/function_reader.cpp
  binary/location_reader.cpp
  binary/memory_flags.cpp
  binary/reader.cpp
  binary/unreachable_targets.cpp
  binary/writer.cpp
  ir/constants.cpp
  ir/decorations.cpp
  ir/effects.cpp
  ir/flow_editor.cpp
  ir/flow_repair.cpp
  ir/function.cpp
  ir/module.cpp
  ir/pool.cpp
  ir/printer.cpp
  ir/types.cpp
  passes/calls/dead_functions.cpp
  passes/calls/inlined_locations.cpp
  passes/calls/inliner.cpp
  passes/calls/loop_exits.cpp
  passes/calls/merge_returns.cpp
  passes/control_flow/merge_blocks.cpp
  passes/module/strip_debug.cpp
  passes/module/unused_globals.cpp
  passes/values/dead_code.cpp
  passes/values/float_arithmetic.cpp
  passes/values/fold_composites.cpp
  passes/values/fold_constants.cpp
  passes/values/fold_identities.cpp
  passes/values/fold_vectors.cpp
  passes/values/integer_arithmetic.cpp
  passes/values/place_handles.cpp
  passes/values/repair_indices.cpp
  passes/values/simplify.cpp
  passes/values/value_table.cpp
  passes/variables/convert_access_chains.cpp
  passes/variables/private_to_local.cpp
  passes/variables/promote_locals.cpp
  passes/variables/split_locals.cpp
  pipeline/pipeline.cpp
  pipeline/steps.cpp
  support/arena.cpp
)
add_library(hone::hone ALIAS hone_library)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC rations inlining for each translation unit, and this one is the whole library.
  target_compile_options(hone_library PRIVATE --param=inline-unit-growth=300)
endif()
# As one translation unit the library compiles in a third of the time, and its layers inline into each other.
set_target_properties(hone_library PROPERTIES OUTPUT_NAME hone UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(hone_library PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(hone_library PUBLIC cxx_std_20)
target_link_libraries(hone_library PRIVATE hone_grammar)
target_compile_definitions(hone_library PRIVATE HONE_VERSION="${PROJECT_VERSION}")

# Whatever sees the internal headers must agree on this, and it sees them through the grammar's include path.
if(HONE_CHECKED)
  target_compile_definitions(hone_grammar PUBLIC HONE_CHECKED)
endif()
