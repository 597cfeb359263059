stripunpack_plugin(dump SOURCES line_filter.cpp module.cpp readout_check.cpp USES unpack)
