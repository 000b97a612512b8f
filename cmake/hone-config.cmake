# What find_package(hone) reads, once this is installed.
include(${CMAKE_CURRENT_LIST_DIR}/hone-targets.cmake)
cmake_policy(PUSH)
cmake_policy(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/OptimizeShaders.cmake)
cmake_policy(POP)
