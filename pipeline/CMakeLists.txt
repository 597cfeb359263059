stripunpack_library(pipeline
  SOURCES
    config.cpp options.cpp pipeline.cpp product_counts.cpp registry.cpp run_job.cpp scheduler.cpp summary.cpp workers.cpp
    yaml.cpp
  LIBRARIES nlohmann_json::nlohmann_json yaml_cpp ${CMAKE_DL_LIBS})
