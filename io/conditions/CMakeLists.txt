stripunpack_library(io_conditions
  SOURCES hdf5_conditions.cpp number_table.cpp provenance.cpp read_conditions.cpp text_conditions.cpp
    toy_conditions.cpp
  LIBRARIES stripunpack_io_hdf5 HDF5::HDF5)
