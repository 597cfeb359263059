stripunpack_plugin(dump SOURCES module.cpp readout_check.cpp USES unpack)
