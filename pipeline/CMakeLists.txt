stripunpack_library(pipeline
  SOURCES
    config.cpp options.cpp pipeline.cpp product_counts.cpp registry.cpp run_job.cpp scheduler.cpp summary.cpp workers.cpp
    yaml.cpp
  CUDA_SOURCES add_on_device.cu
  LIBRARIES nlohmann_json::nlohmann_json yaml_cpp ${CMAKE_DL_LIBS})
