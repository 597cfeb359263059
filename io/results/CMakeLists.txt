stripunpack_library(io_results SOURCES merge_results.cpp ordered_tasks.cpp result_writer.cpp)
target_compile_definitions(stripunpack_io_results PRIVATE STRIPUNPACK_VERSION="${PROJECT_VERSION}")
