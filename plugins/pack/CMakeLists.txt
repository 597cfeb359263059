stripunpack_plugin(pack
  SOURCES module.cpp packing.cpp cpu/pack.cpp reference/pack.cpp
  CUDA_SOURCES cuda/pack.cu
  USES unpack)
