stripunpack_plugin(validate SOURCES module.cpp)
