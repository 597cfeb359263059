# What the headers in include/stripunpack promise, built on classes that are free to change.

# The plugins that a `Processor` can run, and all that they use.
set(step_plugins stripunpack_unpack stripunpack_suppress stripunpack_cluster stripunpack_pack stripunpack_approximate)

stripunpack_library(api
  SOURCES cmssw.cpp conditions.cpp conditions_file.cpp context.cpp plugin.cpp processor.cpp reader.cpp result.cpp
    staging.cpp stream_buffers.cpp
  CUDA_SOURCES cuda/count_clusters.cu cuda/gather_pinned.cu
  LIBRARIES ${step_plugins} stripunpack_io_conditions stripunpack_io_raw hwy::hwy)
add_library(stripunpack::stripunpack ALIAS stripunpack_api)
target_include_directories(stripunpack_api PUBLIC ${PROJECT_SOURCE_DIR}/include)

# The library for hosts that only embed is linked from the same objects: those of embed.hpp, result.hpp and cmssw.hpp,
# and from an archive whatever they need. It has a CUDA runtime of its own, so the host's version does not matter.
set(parts stripunpack_support stripunpack_cuda_utils stripunpack_dataformats stripunpack_engine ${step_plugins})
list(TRANSFORM parts REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
add_library(stripunpack_embedded_parts STATIC ${parts})
add_library(stripunpack_embed SHARED no_log.cpp
  "$<FILTER:$<TARGET_OBJECTS:stripunpack_api>,EXCLUDE,/(conditions_file|plugin|reader)[.]cpp>")
add_library(stripunpack::embed ALIAS stripunpack_embed)
target_include_directories(stripunpack_embed
  INTERFACE ${PROJECT_SOURCE_DIR}/include PRIVATE $<TARGET_PROPERTY:stripunpack_support,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(stripunpack_embed PRIVATE
  stripunpack_embedded_parts fmt::fmt hwy::hwy Threads::Threads ${CMAKE_DL_LIBS} $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)
# Each plugin defines the entry point for the loader, which is not used here.
target_link_options(stripunpack_embed PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/embed.map,--allow-multiple-definition,--gc-sections,--as-needed)
if(NOT STRIPUNPACK_SANITIZE)
  target_link_options(stripunpack_embed PRIVATE LINKER:--no-undefined)
endif()
set_target_properties(stripunpack_embedded_parts stripunpack_embed PROPERTIES LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None)
set_target_properties(stripunpack_embed PROPERTIES
  OUTPUT_NAME stripunpack-embed LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/embed.map)
set_property(GLOBAL APPEND PROPERTY stripunpack_libraries stripunpack_embed)
