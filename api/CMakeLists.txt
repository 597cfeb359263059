# What the headers in include/stripunpack promise, built on classes that are free to change.
stripunpack_library(api
  SOURCES conditions.cpp context.cpp plugin.cpp processor.cpp reader.cpp result.cpp staging.cpp stream_buffers.cpp
  CUDA_SOURCES cuda/gather_pinned.cu
  LIBRARIES stripunpack_approximate stripunpack_cluster stripunpack_pack
    stripunpack_io_conditions stripunpack_io_raw hwy::hwy)
add_library(stripunpack::stripunpack ALIAS stripunpack_api)
target_include_directories(stripunpack_api PUBLIC ${PROJECT_SOURCE_DIR}/include)
