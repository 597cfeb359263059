stripunpack_library(io_hdf5 SOURCES chunk.cpp deflate.cpp hdf5_file.cpp hdf5_reader.cpp USES io_results
  LIBRARIES HDF5::HDF5 PkgConfig::isal ZLIB::ZLIB)
