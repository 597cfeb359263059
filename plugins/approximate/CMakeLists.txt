stripunpack_plugin(approximate
  SOURCES approximation.cpp module.cpp cpu/approximate.cpp reference/approximate.cpp
  CUDA_SOURCES cuda/approximate.cu)
