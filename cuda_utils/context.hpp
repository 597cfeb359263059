#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cuda_utils/pool.hpp"
#include "cuda_utils/stream.hpp"

namespace stripunpack {

struct ContextOptions {
  /// The GPU to use. Without one the context serves the CPU back ends, with pageable memory.
  std::optional<int> device;
  PoolOptions host_pool;
  PoolOptions device_pool;
  /// Long offsets cross PCIe in 16 bits. That pays only if many threads share the work of widening them.
  bool narrows_offsets = true;
};

/// Owns the device and the two pools, and makes streams. Streams and blocks may outlive it.
class Context {
 public:
  /// Throws a `DeviceError` that says why, if the device cannot be used.
  explicit Context(const ContextOptions& options = {});

  bool has_gpu() const { return device_.has_value(); }
  std::optional<int> device() const { return device_; }
  /// Whether memory may be pinned beside the host pool's blocks. That would break a limit, and blind a memory checker.
  bool pins_freely() const { return pins_freely_; }
  /// Empty without a GPU.
  const std::string& device_name() const { return device_name_; }
  /// A stream of its own, or a `borrowed` one of the host program.
  Stream make_stream(std::optional<CUstream_st*> borrowed = {}) const;
  /// See `Stream::for_held_memory`.
  Stream for_held_memory() const { return {std::make_shared<Timeline>(), host_pool_, device_pool_}; }
  PoolStatistics statistics(Place place) const;

 private:
  std::optional<int> device_;
  bool pins_freely_;
  std::string device_name_;
  std::shared_ptr<Pool> host_pool_;
  std::shared_ptr<Pool> device_pool_;
  std::shared_ptr<Bus> bus_;
};

}  // namespace stripunpack
