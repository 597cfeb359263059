#include "cuda_utils/copy.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "cuda_utils/gpu.hpp"

#if STRIPUNPACK_WITH_CUDA
#include "cuda_utils/check.hpp"
#endif

namespace stripunpack::detail {

void copy(const CopySides& sides, const Pitched& shape, [[maybe_unused]] const Stream& stream) {
  if (shape.width > shape.device_pitch || shape.host_elements() > sides.host_elements ||
      shape.device_elements() > sides.device_elements) {
    throw std::length_error(fmt::format("{} rows of {} elements, pitch {}, do not fit {} host and {} device elements",
                                        shape.height, shape.width, shape.device_pitch, sides.host_elements,
                                        sides.device_elements));
  }
#if STRIPUNPACK_WITH_CUDA
  if (shape.host_elements() == 0) return;
  const bool up = sides.destination == Place::device;
  const cudaMemcpyKind kind = up ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
  const std::size_t width = shape.width * sides.element_bytes;
  const std::size_t pitch = shape.device_pitch * sides.element_bytes;
  check(width == pitch ? cudaMemcpyAsync(sides.to, sides.from, width * shape.height, kind, stream.handle())
                       : cudaMemcpy2DAsync(sides.to, up ? pitch : width, sides.from, up ? width : pitch, width,
                                           shape.height, kind, stream.handle()),
        up ? "uploading" : "downloading");
#endif
}

void zero([[maybe_unused]] void* device_address, [[maybe_unused]] std::size_t bytes,
          [[maybe_unused]] const Stream& stream) {
  if constexpr (with_cuda) gpu::zero(device_address, bytes, stream);
}

}  // namespace stripunpack::detail
