# A plugin may use those before it.
foreach(plugin results hdf5 conditions unpack suppress cluster replay generate dump validate monitor)
  add_subdirectory(${plugin})
endforeach()
