add_subdirectory(root)
add_subdirectory(raw)
