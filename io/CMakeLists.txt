add_subdirectory(root)
add_subdirectory(raw)
add_subdirectory(conditions)
add_subdirectory(import)
