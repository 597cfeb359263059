#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "cuda_utils/stream.hpp"

/// What contexts and streams need of the CUDA runtime. Only builds with CUDA define these.
namespace stripunpack::gpu {

/// Makes `device` current and returns its name. Throws a `DeviceError` that says why it cannot be used.
std::string open(int device);
void select(int device);
/// Makes `device` current if it can, and returns the device that was, if that was another and the process uses it.
std::optional<int> exchange_device(int device) noexcept;
/// Throws a `ConfigError` if the `borrowed` stream is the per-thread one, which is another on each thread.
std::shared_ptr<Timeline> make_stream(int device, std::optional<CUstream_st*> borrowed);
void zero(void* address, std::size_t bytes, const Stream& stream);

enum class Pinning : std::uint8_t {
  separate,   ///< each block is freed by itself
  slabs,      ///< small blocks share a slab, and none is freed before all are
  inherited,  ///< separate, and a child of `fork` has the blocks too; only copies from the GPU may write to them
};

std::unique_ptr<Upstream> make_pinned_upstream(int device, Pinning pinning);
std::unique_ptr<Upstream> make_device_upstream(int device);

}  // namespace stripunpack::gpu
