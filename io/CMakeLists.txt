foreach(folder results hdf5 root raw conditions import)
  add_subdirectory(${folder})
endforeach()
