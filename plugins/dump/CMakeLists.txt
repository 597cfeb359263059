stripunpack_plugin(dump SOURCES lines.cpp module.cpp)
