target_sources(stripunpack_core PRIVATE config.cpp job.cpp lane.cpp options.cpp parameters.cpp pipeline.cpp
  progress.cpp registry.cpp run_job.cpp scheduler.cpp stream_watcher.cpp summary.cpp yaml.cpp)
