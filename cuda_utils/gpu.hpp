#pragma once

#include <memory>
#include <string>

#include "cuda_utils/pool.hpp"
#include "cuda_utils/timeline.hpp"

/// What a `Context` needs of the CUDA runtime. Only builds with CUDA define these.
namespace stripunpack::gpu {

/// Makes `device` current and returns its name. Throws a `DeviceError` that says why it cannot be used.
std::string open(int device);
std::shared_ptr<Timeline> make_stream(int device);
/// Pinned host memory or device memory.
std::unique_ptr<Upstream> make_upstream(int device, Place place);

}  // namespace stripunpack::gpu
