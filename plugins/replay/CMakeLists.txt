stripunpack_plugin(replay SOURCES record.cpp replay.cpp USES io_raw)
