stripunpack_plugin(replay SOURCES module.cpp record.cpp replay.cpp USES io_raw)
