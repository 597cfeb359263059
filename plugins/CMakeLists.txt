# A plugin may use those before it.
foreach(plugin hdf5 root conditions unpack suppress cluster approximate pack replay generate dump validate monitor calibrate)
  add_subdirectory(${plugin})
endforeach()
