# No plugin itself: what the writers of the `hdf5` and `root` plugins share.
add_library(stripunpack_results STATIC flatten.cpp measure_clusters.cpp result_writer.cpp)
target_compile_definitions(stripunpack_results PRIVATE STRIPUNPACK_VERSION="${PROJECT_VERSION}")
target_link_libraries(stripunpack_results PUBLIC stripunpack_core PRIVATE hwy::hwy)
