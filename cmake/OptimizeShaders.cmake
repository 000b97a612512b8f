# hone_optimize_shaders(TARGET SHADERS file... [FLAGS flag...] [BASE_DIRECTORY folder] [OUTPUT_DIRECTORY folder]
#                       [OUTPUT_VARIABLE name])
#
# Adds TARGET to the default build, with one step for each SPIR-V file. docs/builds.md describes the arguments.
function(hone_optimize_shaders target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "BASE_DIRECTORY;OUTPUT_DIRECTORY;OUTPUT_VARIABLE" "FLAGS;SHADERS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SHADERS)
    message(FATAL_ERROR "hone_optimize_shaders(${target} ${arg_UNPARSED_ARGUMENTS}): name the files after SHADERS")
  endif()
  if(NOT DEFINED arg_FLAGS)
    set(arg_FLAGS -O)
  endif()
  if(NOT DEFINED arg_OUTPUT_DIRECTORY)
    set(arg_OUTPUT_DIRECTORY ${target}-optimized)
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT_DIRECTORY BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
  if(DEFINED arg_BASE_DIRECTORY)
    cmake_path(ABSOLUTE_PATH arg_BASE_DIRECTORY NORMALIZE OUTPUT_VARIABLE bases)
  else()
    # The build folder often lies within the sources, so it comes first.
    set(bases ${CMAKE_CURRENT_BINARY_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  endif()
  set(program hone::program)
  if(HONE_EXECUTABLE)
    set(program ${HONE_EXECUTABLE})
  endif()

  # Commands have relative paths, so that two checkouts share the entries of a cache.
  set(flags)
  set(flag_files)
  foreach(flag IN LISTS arg_FLAGS)
    if(flag MATCHES "^-Oconfig=(.+)")
      cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 NORMALIZE OUTPUT_VARIABLE file)
      list(APPEND flag_files ${file})
      file(RELATIVE_PATH file ${CMAKE_CURRENT_BINARY_DIR} ${file})
      set(flag -Oconfig=${file})
    endif()
    list(APPEND flags ${flag})
  endforeach()

  set(outputs)
  foreach(shader IN LISTS arg_SHADERS)
    cmake_path(ABSOLUTE_PATH shader NORMALIZE)
    cmake_path(GET shader FILENAME name)
    foreach(base IN LISTS bases)
      cmake_path(IS_PREFIX base ${shader} is_below)
      if(is_below)
        file(RELATIVE_PATH name ${base} ${shader})
        break()
      endif()
    endforeach()
    cmake_path(APPEND arg_OUTPUT_DIRECTORY ${name} OUTPUT_VARIABLE output)
    if(output IN_LIST outputs OR output STREQUAL shader)
      message(FATAL_ERROR "hone_optimize_shaders(${target}): the output of ${shader} would replace ${output}")
    endif()
    list(APPEND outputs ${output})

    file(RELATIVE_PATH from ${CMAKE_CURRENT_BINARY_DIR} ${shader})
    cmake_path(GET output PARENT_PATH folder)
    file(RELATIVE_PATH folder ${CMAKE_CURRENT_BINARY_DIR} ${folder})
    # Given a folder, hone makes it, and the step needs no second program.
    add_custom_command(OUTPUT ${output}
      COMMAND ${program} ${flags} -o ./${folder}/ -- ${from}
      DEPENDS ${shader} ${flag_files} ${program}
      COMMENT "Optimizing ${name}"
      VERBATIM)
  endforeach()

  add_custom_target(${target} ALL DEPENDS ${outputs})
  if(arg_OUTPUT_VARIABLE)
    set(${arg_OUTPUT_VARIABLE} ${outputs} PARENT_SCOPE)
  endif()
endfunction()
