foreach(folder results hdf5 root raw conditions import pages)
  add_subdirectory(${folder})
endforeach()
