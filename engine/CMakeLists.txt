stripunpack_core_part(engine
  SOURCES chains.cpp engine.cpp executor.cpp job.cpp parameters.cpp section.cpp stream_wait.cpp stream_watcher.cpp
  USES dataformats)

# The folders so far are one shared library, so that a process has its pools and types once.
add_library(stripunpack_core SHARED)
set_target_properties(stripunpack_core PROPERTIES OUTPUT_NAME stripunpack)
target_link_libraries(stripunpack_core
  PUBLIC stripunpack_engine PRIVATE stripunpack_dataformats stripunpack_cuda_utils stripunpack_support)
