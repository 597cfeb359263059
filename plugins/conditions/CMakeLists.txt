stripunpack_plugin(conditions
  SOURCES
    conditions_files.cpp conditions_store.cpp describe_conditions.cpp hdf5_conditions.cpp number_table.cpp
    read_conditions.cpp text_conditions.cpp toy_conditions.cpp
  LIBRARIES HDF5::HDF5)
