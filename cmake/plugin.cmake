# stripunpack_plugin(NAME SOURCES files... [CUDA_SOURCES files...] [USES plugins...] [LIBRARIES libraries...])
#
# Builds lib/stripunpack/libstripunpack_NAME.so, which the registry finds by name. Programs can also link to it, as the
# target stripunpack_NAME, to call its algorithm without a pipeline.
function(stripunpack_plugin name)
  cmake_parse_arguments(PARSE_ARGV 1 plugin "" "" "SOURCES;CUDA_SOURCES;USES;LIBRARIES")
  set(target stripunpack_${name})
  add_library(${target} SHARED ${plugin_SOURCES} $<$<BOOL:${with_cuda}>:${plugin_CUDA_SOURCES}>)
  list(TRANSFORM plugin_USES PREPEND stripunpack_)
  target_link_libraries(${target} PUBLIC stripunpack_core ${plugin_USES} PRIVATE ${plugin_LIBRARIES})
  if(NOT STRIPUNPACK_SANITIZE)  # clang links the sanitizers' functions into programs only
    target_link_options(${target} PRIVATE LINKER:--no-undefined)
  endif()
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/stripunpack)
  set_property(GLOBAL APPEND PROPERTY stripunpack_plugins ${target})
endfunction()
