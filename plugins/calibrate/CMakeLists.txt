stripunpack_plugin(calibrate
  SOURCES calibration.cpp calibrator.cpp module.cpp cpu/add.cpp reference/add.cpp
  CUDA_SOURCES cuda/add.cu
  USES unpack io_conditions
  LIBRARIES hwy::hwy)
