add_library(hone_check_pairs STATIC pairs.cpp)
target_include_directories(hone_check_pairs PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(hone_check_pairs PRIVATE HONE_GLSLANG="${HONE_GLSLANG}")
target_link_libraries(hone_check_pairs PUBLIC hone_check hone_test_process GTest::gtest PRIVATE hone_spirv_tools)

hone_add_test(check_test
  SOURCES command_test.cpp float_test.cpp interface_test.cpp library_test.cpp parallel_test.cpp report_test.cpp
    stage_lowering_test.cpp undefined_test.cpp
  LIBRARIES hone_check_pairs hone_self_check hone_spirv_tools hone_test_samples
  DEFINITIONS HONE_PROGRAM="$<TARGET_FILE:hone>" HONE_SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/shaders")
add_dependencies(check_test hone)

find_package(Vulkan QUIET)
if(Vulkan_FOUND)
  hone_add_test(driver_test
    SOURCES binding_test.cpp drawing.cpp drawing_test.cpp driver_test.cpp lavapipe.cpp
    LIBRARIES hone::hone hone_check_pairs hone_spirv_tools Vulkan::Vulkan
    DEFINITIONS HONE_SHADERS="${CMAKE_CURRENT_SOURCE_DIR}/shaders")
  # Vulkan's structs are meant to be zero where nothing is said.
  target_compile_options(driver_test PRIVATE -Wno-missing-field-initializers)
else()
  message(STATUS "Nothing is tested on lavapipe: that needs libvulkan-dev")
  add_test(NAME Lavapipe/Driver COMMAND ${CMAKE_COMMAND} -E false)
  set_tests_properties(Lavapipe/Driver PROPERTIES DISABLED ON)
endif()
