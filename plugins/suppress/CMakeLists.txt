stripunpack_plugin(suppress
  SOURCES module.cpp suppressor.cpp cpu/suppress_channel.cpp reference/suppress_channel.cpp
  CUDA_SOURCES cuda/suppress.cu)
