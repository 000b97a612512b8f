# What `cmake --install` gives. All of it can be moved to another prefix afterwards.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set_target_properties(hone PROPERTIES EXPORT_NAME program)
install(TARGETS hone hone_library hone_shared EXPORT hone INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/hone TYPE INCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# The program looks for its validator here, whatever the system calls its folder of libraries. The stand-ins for
# spirv-opt have folders of their own below it, so that they take nothing over unless they are put on a path.
cmake_path(SET private_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/hone)
if(TARGET hone_validator)
  install(TARGETS hone_validator LIBRARY DESTINATION ${private_folder})
endif()
if(TARGET hone_compat)
  install(TARGETS hone_compat EXPORT hone LIBRARY DESTINATION ${private_folder}/compat)
endif()
set(staging ${PROJECT_BINARY_DIR}/package)
if(UNIX)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_BINDIR BASE_DIRECTORY ${private_folder}/bin OUTPUT_VARIABLE to_program)
  file(MAKE_DIRECTORY ${staging})
  file(CREATE_LINK ${to_program}/hone ${staging}/spirv-opt SYMBOLIC)
  install(FILES ${staging}/spirv-opt DESTINATION ${private_folder}/bin)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/hone)
install(EXPORT hone NAMESPACE hone:: FILE hone-targets.cmake DESTINATION ${package_folder})
install(FILES cmake/hone-config.cmake cmake/OptimizeShaders.cmake DESTINATION ${package_folder})
write_basic_package_version_file(${staging}/hone-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${staging}/hone-config-version.cmake DESTINATION ${package_folder})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}
  OUTPUT_VARIABLE to_headers)
list(TRANSFORM HONE_CXX_RUNTIME PREPEND " -l" OUTPUT_VARIABLE runtime_flags)
list(JOIN runtime_flags "" runtime_flags)
configure_file(cmake/hone.pc.in ${staging}/hone.pc @ONLY)
install(FILES ${staging}/hone.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# These are made from the program's own help, so it has to run here.
if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
  message(STATUS "No manual page or shell completion: a cross build needs CMAKE_CROSSCOMPILING_EMULATOR for them")
  return()
endif()
set(describe ${PROJECT_SOURCE_DIR}/tools/describe_command.py)
add_custom_command(OUTPUT ${staging}/hone.1 ${staging}/hone.bash ${staging}/hone.fish ${staging}/_hone
  COMMAND Python3::Interpreter -B ${describe} ${staging} --program ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:hone>
  DEPENDS hone ${describe}
  COMMENT "Writing the manual page and shell completion"
  VERBATIM)
add_custom_target(hone_manual ALL DEPENDS ${staging}/hone.1)
install(FILES ${staging}/hone.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${staging}/hone.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME hone)
install(FILES ${staging}/hone.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES ${staging}/_hone DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
