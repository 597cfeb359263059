cmake_minimum_required(VERSION 3.25)
project(heavy_clusters LANGUAGES CXX)

find_package(stripunpack 0.1 REQUIRED)

# The program looks for files named libstripunpack_NAME.so.
add_library(stripunpack_heavy MODULE clusterizer.cpp module.cpp)
target_link_libraries(stripunpack_heavy PRIVATE stripunpack::stripunpack)

if(stripunpack_WITH_CUDA)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 89-real 90)
  endif()
  enable_language(CUDA)
  target_sources(stripunpack_heavy PRIVATE count.cu)
  target_compile_definitions(stripunpack_heavy PRIVATE HEAVY_WITH_CUDA)
  # The shared runtime, which stripunpack uses too.
  set_target_properties(stripunpack_heavy PROPERTIES
    CUDA_ARCHITECTURES "${CMAKE_CUDA_ARCHITECTURES}" CUDA_RUNTIME_LIBRARY Shared)
endif()
