# A plugin may use those before it.
foreach(plugin hdf5 root conditions unpack suppress cluster approximate pack replay generate dump validate monitor calibrate plot)
  add_subdirectory(${plugin})
endforeach()
