# What the headers in include/stripunpack promise, built on classes that are free to change.
add_library(stripunpack_api SHARED
  chain.cpp conditions.cpp context.cpp host_lane.cpp plugin.cpp processor.cpp products.cpp reader.cpp result.cpp
  staged_input.cpp
  $<$<BOOL:${with_cuda}>:cuda/gather_pinned.cu cuda/host_streams.cpp>)
add_library(stripunpack::stripunpack ALIAS stripunpack_api)
set_target_properties(stripunpack_api PROPERTIES OUTPUT_NAME stripunpack-api)
target_include_directories(stripunpack_api INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(stripunpack_api PRIVATE stripunpack_cluster stripunpack_io_raw)
target_link_options(stripunpack_api PRIVATE LINKER:--no-undefined)
