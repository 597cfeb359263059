stripunpack_library(io_raw
  SOURCES
    byte_source.cpp edm_file.cpp edm_objects.cpp event_file.cpp event_input.cpp event_selection.cpp event_writer.cpp
    frd.cpp frd_file.cpp streamer_file.cpp toy_file.cpp
  LIBRARIES stripunpack_io_root PkgConfig::isal PkgConfig::zstd LibLZMA::LibLZMA ZLIB::ZLIB)
