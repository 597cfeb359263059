stripunpack_core_part(support
  SOURCES input_file.cpp interruption.cpp log.cpp output_file.cpp output_name.cpp past_cache.cpp text.cpp text_table.cpp
  LIBRARIES spdlog::spdlog ZLIB::ZLIB)
target_link_libraries(stripunpack_support PUBLIC fmt::fmt Threads::Threads)
