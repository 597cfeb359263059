target_sources(stripunpack_core PRIVATE input_file.cpp interruption.cpp log.cpp output_file.cpp output_name.cpp
  past_cache.cpp text.cpp text_table.cpp)
