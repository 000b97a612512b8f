file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(hone_validator MODULE ${sources})
set_target_properties(hone_validator PROPERTIES PREFIX "" OUTPUT_NAME hone-validator)
target_include_directories(hone_validator PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(hone_validator PRIVATE hone_spirv_tools)

# A SPIRV-Tools from outside the system's folders has to be found after installing too.
cmake_path(GET HONE_SPIRV_TOOLS_LIBRARY PARENT_PATH library_folder)
if(NOT library_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  set_target_properties(hone_validator PROPERTIES INSTALL_RPATH ${library_folder})
endif()
