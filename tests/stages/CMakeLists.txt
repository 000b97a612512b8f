hone_add_test(stages_test
  SOURCES check_test.cpp command_test.cpp link_test.cpp
  LIBRARIES hone::hone hone_check_pairs hone_spirv_tools hone_test_samples
  DEFINITIONS HONE_PROGRAM="$<TARGET_FILE:hone>" HONE_EXAMPLE="$<TARGET_FILE:hone-pipeline-example>")
add_dependencies(stages_test hone hone-pipeline-example)

find_package(Vulkan QUIET)
if(TARGET driver_test)
  add_library(hone_test_scene STATIC scene.cpp ../check/drawing.cpp ../check/lavapipe.cpp)
  target_include_directories(hone_test_scene PUBLIC ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(hone_test_scene PUBLIC hone_check Vulkan::Vulkan)
  # Vulkan's structs are meant to be zero where nothing is said.
  target_compile_options(hone_test_scene PUBLIC -Wno-missing-field-initializers)
  set_target_properties(hone_test_scene PROPERTIES UNITY_BUILD ${HONE_UNITY})

  target_sources(stages_test PRIVATE picture_test.cpp)
  target_link_libraries(stages_test PRIVATE hone_test_scene)

  add_executable(draw_pairs draw_pairs.cpp)
  target_link_libraries(draw_pairs PRIVATE hone::hone hone_cli_support hone_test_scene)
endif()
