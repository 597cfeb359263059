# A plugin may use those before it.
foreach(plugin conditions unpack suppress cluster replay generate dump validate)
  add_subdirectory(${plugin})
endforeach()
