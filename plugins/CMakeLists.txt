# A plugin may use those before it.
foreach(plugin hdf5 root conditions unpack suppress cluster replay generate dump validate monitor)
  add_subdirectory(${plugin})
endforeach()
