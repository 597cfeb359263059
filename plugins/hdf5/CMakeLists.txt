stripunpack_plugin(hdf5 SOURCES module.cpp result_module.cpp USES io_hdf5)
