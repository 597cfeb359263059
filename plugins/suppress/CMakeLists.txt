stripunpack_plugin(suppress
  SOURCES
    module.cpp suppressor.cpp
    cpu/restore_baseline.cpp cpu/suppress_channel.cpp
    reference/restore_baseline.cpp reference/suppress_channel.cpp
  CUDA_SOURCES cuda/suppress.cu)
