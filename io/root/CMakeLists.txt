# This library needs no ROOT. The code that does is in loaded/, and is loaded only when a ROOT file is met.
stripunpack_library(io_root SOURCES baskets.cpp root_io.cpp salvage.cpp uproot_process.cpp uproot_tree.cpp
  USES io_results LIBRARIES ${CMAKE_DL_LIBS})
configure_file(uproot_server.py ${PROJECT_BINARY_DIR}/lib/stripunpack/uproot_server.py COPYONLY)

if(NOT STRIPUNPACK_ROOT)
  return()
endif()
# Not ROOT's CMake package, which asks for its own versions of other libraries that we use.
find_program(root_config root-config HINTS ${PROJECT_SOURCE_DIR}/.root ENV ROOTSYS PATH_SUFFIXES bin NO_CACHE)
if(NOT root_config AND STRIPUNPACK_ROOT STREQUAL "AUTO")
  message(NOTICE "Building without ROOT: uproot reads ROOT files, and none are written. scripts/setup --with-root installs it")
  return()
elseif(NOT root_config)
  message(FATAL_ERROR "root-config is not found; scripts/setup --with-root installs ROOT")
endif()
foreach(folder bindir incdir libdir)
  execute_process(COMMAND ${root_config} --${folder}
    OUTPUT_VARIABLE root_${folder} OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

add_library(stripunpack_root_io MODULE loaded/entry.cpp loaded/messages.cpp
  loaded/result_reader.cpp loaded/tree_reader.cpp loaded/tree_writer.cpp)
target_include_directories(stripunpack_root_io SYSTEM PRIVATE ${root_incdir})
target_compile_definitions(stripunpack_root_io PRIVATE ROOT_BIN_FOLDER="${root_bindir}")
# As linker flags, or CMake warns that ROOT's folder hides libraries of the system, which is meant.
target_link_libraries(stripunpack_root_io
  PRIVATE stripunpack_io_root -Wl,${root_libdir}/libTree.so,${root_libdir}/libRIO.so,${root_libdir}/libCore.so)
set_target_properties(stripunpack_root_io PROPERTIES
  PREFIX "" OUTPUT_NAME root_io BUILD_RPATH ${root_libdir} root_libdir ${root_libdir}
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/stripunpack)

# A process has each library once: the first that is loaded. A ROOT from conda brings newer ones than the system's and
# needs them, so a program must take those from its start.
function(stripunpack_prefer_root_libraries program)
  add_dependencies(${program} stripunpack_root_io)
  get_property(folder TARGET stripunpack_root_io PROPERTY root_libdir)
  file(GLOB newer RELATIVE ${folder}
    ${folder}/libstdc++.so.6 ${folder}/libssl.so.3 ${folder}/libcrypto.so.3)
  if(NOT newer)
    return()
  endif()
  # In the build tree they get a folder of their own, or the linker would also take ROOT's curl for the system's.
  set(links ${PROJECT_BINARY_DIR}/root-libraries)
  file(MAKE_DIRECTORY ${links})
  foreach(library ${newer})
    file(CREATE_LINK ${folder}/${library} ${links}/${library} SYMBOLIC)
    if(library MATCHES "ssl|crypto")  # for XRootD; HDF5 would load the system's
      target_link_libraries(${program} PRIVATE -Wl,${links}/${library})
    endif()
  endforeach()
  # A run path holds only for the libraries that the program names itself.
  target_link_options(${program} PRIVATE LINKER:--no-as-needed)
  set_property(TARGET ${program} APPEND PROPERTY BUILD_RPATH ${links})
  set_property(TARGET ${program} APPEND PROPERTY INSTALL_RPATH ${folder})
endfunction()
