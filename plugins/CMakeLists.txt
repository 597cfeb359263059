# A plugin may use those before it.
foreach(plugin conditions unpack suppress cluster replay generate dump validate monitor)
  add_subdirectory(${plugin})
endforeach()
