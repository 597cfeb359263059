# Lets a target, and those that link to it, include the headers of the current folder by their path in the project. The
# project's root is on no include path, so an include against the order of the folders does not compile.
function(stripunpack_owns_folder target)
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  set(root ${PROJECT_BINARY_DIR}/folders/${target})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/${parent})
  file(RELATIVE_PATH back ${root}/${parent} ${CMAKE_CURRENT_SOURCE_DIR})
  file(CREATE_LINK ${back} ${root}/${folder} SYMBOLIC)
  target_include_directories(${target} PUBLIC ${root})
endfunction()

# stripunpack_core_part(NAME SOURCES files... [CUDA_SOURCES files...] [USES names...] [LIBRARIES libraries...])
#
# The objects of a folder of the core library.
function(stripunpack_core_part name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;CUDA_SOURCES;USES;LIBRARIES")
  add_library(stripunpack_${name} OBJECT ${given_SOURCES} $<$<BOOL:${with_cuda}>:${given_CUDA_SOURCES}>)
  list(TRANSFORM given_USES PREPEND stripunpack_)
  target_link_libraries(stripunpack_${name} PUBLIC ${given_USES} PRIVATE ${given_LIBRARIES})
  stripunpack_owns_folder(stripunpack_${name})
endfunction()

# With the same arguments, builds the target stripunpack_NAME, a shared library in lib/. Its file's name has hyphens, so that the registry does
# not take it for a plugin.
function(stripunpack_library name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "SOURCES;CUDA_SOURCES;USES;LIBRARIES")
  set(target stripunpack_${name})
  add_library(${target} SHARED ${given_SOURCES} $<$<BOOL:${with_cuda}>:${given_CUDA_SOURCES}>)
  list(TRANSFORM given_USES PREPEND stripunpack_)
  target_link_libraries(${target} PUBLIC stripunpack_core ${given_USES} PRIVATE ${given_LIBRARIES})
  stripunpack_owns_folder(${target})
  if(NOT STRIPUNPACK_SANITIZE)  # clang links the sanitizers' functions into programs only
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  string(REPLACE _ - file ${target})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${file})
  set_property(GLOBAL APPEND PROPERTY stripunpack_libraries ${target})
endfunction()

# The same for lib/stripunpack/libstripunpack_NAME.so, which the registry finds by name. Programs can also link to it,
# to call its algorithm without a pipeline.
function(stripunpack_plugin name)
  stripunpack_library(${ARGV})
  set_target_properties(stripunpack_${name} PROPERTIES
    OUTPUT_NAME stripunpack_${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/stripunpack)
  set_property(GLOBAL APPEND PROPERTY stripunpack_plugins stripunpack_${name})
endfunction()
