stripunpack_plugin(root SOURCES module.cpp USES hdf5 io_root)
