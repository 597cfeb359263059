add_library(stripunpack_benchmarks STATIC bench.cpp call_cases.cpp direct_cases.cpp pipeline_cases.cpp results.cpp workload.cpp
  $<$<BOOL:${with_cuda}>:baseline.cu>)
target_link_libraries(stripunpack_benchmarks
  PUBLIC stripunpack_cluster stripunpack_io_conditions stripunpack_io_raw stripunpack_pipeline
  PRIVATE stripunpack_api stripunpack_approximate stripunpack_pack nlohmann_json::nlohmann_json)
stripunpack_owns_folder(stripunpack_benchmarks)

add_executable(write_speed write_speed.cpp)
target_link_libraries(write_speed PRIVATE stripunpack_benchmarks)

add_executable(long_run long_run.cpp)
target_link_libraries(long_run PRIVATE stripunpack_io_raw stripunpack_pipeline)

add_executable(change_quality change_quality.cpp)
target_link_libraries(change_quality PRIVATE stripunpack_api stripunpack_io_conditions)
