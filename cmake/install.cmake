# The installed tree, which works wherever it is moved to:
#
#   bin/stripunpack    lib/*.so    lib/stripunpack/*.so    lib/cmake/stripunpack    include/stripunpack    share/stripunpack

include(CMakePackageConfigHelpers)

# stripunpack_run_path(FOLDER TARGETS...) gives the targets a run path from FOLDER to our two library folders.
function(stripunpack_run_path folder)
  cmake_path(SET to_lib /lib)
  cmake_path(RELATIVE_PATH to_lib BASE_DIRECTORY /${folder})
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH $ORIGIN/${to_lib} $ORIGIN/${to_lib}/stripunpack ${CMAKE_INSTALL_RPATH})
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

get_property(plugins GLOBAL PROPERTY stripunpack_plugins)
get_property(libraries GLOBAL PROPERTY stripunpack_libraries)
list(REMOVE_ITEM libraries ${plugins})
stripunpack_run_path(bin stripunpack)
stripunpack_run_path(lib stripunpack_core ${libraries})
stripunpack_run_path(lib/stripunpack ${plugins})
# All that `cmake --install` needs. The program depends on the core and the plugins.
add_custom_target(installable)
add_dependencies(installable stripunpack stripunpack_api stripunpack_embed)
install(TARGETS stripunpack DESTINATION bin)
install(TARGETS stripunpack_core ${libraries} DESTINATION lib)
install(TARGETS ${plugins} DESTINATION lib/stripunpack)
install(FILES io/root/uproot_server.py DESTINATION lib/stripunpack)
if(TARGET stripunpack_root_io)
  stripunpack_run_path(lib/stripunpack stripunpack_root_io)
  set_property(TARGET stripunpack_root_io APPEND PROPERTY INSTALL_RPATH $<TARGET_PROPERTY:stripunpack_root_io,root_libdir>)
  install(TARGETS stripunpack_root_io DESTINATION lib/stripunpack)
  stripunpack_prefer_root_libraries(stripunpack)
endif()
if(with_cuda)
  file(REAL_PATH ${CUDA_cudart_LIBRARY} cudart)
  install(FILES ${cudart} DESTINATION lib RENAME libcudart.so.${CUDAToolkit_VERSION_MAJOR})
endif()

file(GLOB headers CONFIGURE_DEPENDS include/stripunpack/*.hpp)
foreach(header ${headers})
  file(REAL_PATH ${header} header)  # errors.hpp is a link
  install(FILES ${header} DESTINATION include/stripunpack)
endforeach()
install(DIRECTORY config DESTINATION share/stripunpack)
install(DIRECTORY examples/cmssw examples/host examples/plugin DESTINATION share/stripunpack/examples)
install(FILES LICENSE DESTINATION share/stripunpack)

configure_file(cmake/stripunpack-config.cmake.in package/stripunpack-config.cmake @ONLY)
write_basic_package_version_file(package/stripunpack-config-version.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/stripunpack)

if(TARGET stripunpack_python)
  stripunpack_run_path(. stripunpack_python)
  # The wheel is this tree with the Python package laid over it. No other installation has that component.
  install(TARGETS stripunpack_python DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
  install(DIRECTORY python/stripunpack/ DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME stripunpack-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
include(CPack)
