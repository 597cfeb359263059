stripunpack_plugin(replay
  SOURCES event_file.cpp event_writer.cpp frd.cpp frd_file.cpp module.cpp record.cpp replay.cpp toy_file.cpp
  LIBRARIES PkgConfig::isal)
