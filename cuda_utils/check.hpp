#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "support/errors.hpp"

namespace stripunpack {

/// Throws a `DeviceError` that says what we were `doing`, unless `result` is success.
inline void check(cudaError_t result, const char* doing) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // or the next launch would be blamed for it too
  const std::string message = std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(result);
  if (result == cudaErrorMemoryAllocation) throw OutOfMemory(message);
  throw DeviceError(message);
}

/// For destructors. A fault of the device stays, so the next checked call reports it.
inline void check_later(cudaError_t result) noexcept {
  if (result != cudaSuccess) cudaGetLastError();
}

}  // namespace stripunpack
