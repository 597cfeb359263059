#pragma once

#include <optional>

#include "cuda_utils/gpu.hpp"

namespace stripunpack {

/// Makes a GPU current, and afterwards the one that the thread had before, if the process uses that one. Without a GPU
/// it does nothing.
///
/// Nearly every CUDA call takes memory on the current GPU, even one that frees something of another. So whatever may
/// run on a host program's thread, as destructors do, needs a scope.
class DeviceScope {
 public:
  explicit DeviceScope([[maybe_unused]] std::optional<int> device) {
    if constexpr (with_cuda) {
      if (device) former_ = gpu::exchange_device(*device);
    }
  }
  ~DeviceScope() {
    if constexpr (with_cuda) {
      if (former_) gpu::exchange_device(*former_);
    }
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  std::optional<int> former_;
};

}  // namespace stripunpack
