# Each test installs or packs this build, or copies the sources, to a temporary folder, and uses hone from there.
if(HONE_SANITIZE)
  set(flags -fsanitize=address,undefined)
endif()
set(environment
  BUILD=${PROJECT_BINARY_DIR} CMAKE=${CMAKE_COMMAND} CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} FLAGS=${flags}
  SHADER=${PROJECT_BINARY_DIR}/tests/samples/forward_lighting.spv VERSION=${PROJECT_VERSION}
  GLSLANG=${HONE_GLSLANG})

foreach(name Installed Archives FetchContent)
  add_test(NAME Package.${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py ${name})
  set_tests_properties(Package.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
endforeach()
# Both write the build folder's list of installed files.
set_tests_properties(Package.Installed Package.Archives PROPERTIES RESOURCE_LOCK install)
set_tests_properties(Package.FetchContent PROPERTIES PROCESSORS 2)
