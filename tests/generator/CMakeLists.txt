set(sources
  composite_expressions.cpp
  constants.cpp
  counters.cpp
  edges.cpp
  expressions.cpp
  float_expressions.cpp
  function_builder.cpp
  functions.cpp
  generator.cpp
  globals.cpp
  instructions.cpp
  integer_expressions.cpp
  loops.cpp
  memory.cpp
  module_builder.cpp
  patterns/accesses.cpp
  patterns/arrays.cpp
  patterns/branches.cpp
  patterns/constructs.cpp
  patterns/copies.cpp
  patterns/guards.cpp
  patterns/tables.cpp
  patterns/values.cpp
  profile.cpp
  resources/body.cpp
  resources/shader.cpp
  results.cpp
  selections.cpp
  statements.cpp
  tool_support.cpp
  types.cpp)
add_library(hone_generator STATIC ${sources})
target_include_directories(hone_generator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(hone_generator PUBLIC hone_grammar)
# The files share most of their template instances, and compile several times faster together.
set_target_properties(hone_generator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

add_executable(generate_programs generate_programs.cpp)
target_link_libraries(generate_programs PRIVATE hone_generator)

add_library(hone_test_optimizer STATIC optimizer.cpp)
target_link_libraries(hone_test_optimizer PUBLIC hone_generator hone::hone)

# The fuzzer's build stops here, and so needs neither GoogleTest nor SPIRV-Tools.
if(NOT HONE_TESTS)
  return()
endif()

add_library(hone_trial STATIC trial.cpp)
target_link_libraries(hone_trial PUBLIC hone_test_optimizer PRIVATE hone_check hone_spirv_tools)

add_executable(try_programs try_programs.cpp)
target_link_libraries(try_programs PRIVATE hone_trial)
add_test(NAME GeneratedPrograms.SurviveOptimization
  COMMAND try_programs --validate-input --size --lists 2 --save ${CMAKE_CURRENT_BINARY_DIR}/failures 0 300)
add_test(NAME GeneratedPrograms.SurviveLegalization
  COMMAND try_programs --resources --validate-input --save ${CMAKE_CURRENT_BINARY_DIR}/illegal-failures 0 60)
set_tests_properties(GeneratedPrograms.SurviveOptimization GeneratedPrograms.SurviveLegalization PROPERTIES TIMEOUT 600)

hone_add_test(generator_test SOURCES generator_test.cpp trial_test.cpp LIBRARIES hone_trial)
