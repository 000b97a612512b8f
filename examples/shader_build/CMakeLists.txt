# A project that compiles its shaders with glslang, and optimizes each as a step of its own.
cmake_minimum_required(VERSION 3.21)
project(shader_build LANGUAGES CXX)

find_package(hone REQUIRED)
find_program(GLSLANG glslangValidator REQUIRED)

set(source ${CMAKE_CURRENT_SOURCE_DIR}/../forward_lighting.frag)
set(compiled ${CMAKE_CURRENT_BINARY_DIR}/forward_lighting.spv)
add_custom_command(OUTPUT ${compiled} COMMAND ${GLSLANG} -V ${source} -o ${compiled} DEPENDS ${source} VERBATIM)

hone_optimize_shaders(shaders SHADERS ${compiled} FLAGS -O --strip-debug OUTPUT_DIRECTORY assets)
