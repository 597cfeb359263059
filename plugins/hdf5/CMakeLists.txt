stripunpack_plugin(hdf5 SOURCES hdf5_file.cpp module.cpp LIBRARIES stripunpack_results HDF5::HDF5)
