stripunpack_plugin(dump SOURCES module.cpp)
