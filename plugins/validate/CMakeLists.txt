stripunpack_plugin(validate SOURCES compare.cpp module.cpp)
