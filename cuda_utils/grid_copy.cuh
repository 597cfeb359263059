#pragma once

#include <cstddef>

namespace stripunpack {

/// A row of the grid copies to or from pinned memory, 16 bytes a thread, so that a warp fills whole packets on PCIe.
/// Both addresses are aligned to that.
__device__ __forceinline__ void grid_copy(std::byte* to, const std::byte* from, std::size_t bytes, bool skips_zeros) {
  constexpr unsigned loads_per_thread = 4;
  const std::size_t threads = gridDim.x * blockDim.x;
  const std::size_t thread = (blockIdx.x * blockDim.x) + threadIdx.x;
  const std::size_t chunks = bytes / sizeof(uint4);
  const std::size_t rest = (chunks * sizeof(uint4)) + thread;
  const std::byte last = rest < bytes ? from[rest] : std::byte{};
  for (std::size_t first = thread; first < chunks; first += loads_per_thread * threads) {
    uint4 loaded[loads_per_thread];
#pragma unroll
    for (std::size_t i = 0, chunk = first; i < loads_per_thread; ++i, chunk += threads) {
      if (chunk < chunks) loaded[i] = reinterpret_cast<const uint4*>(from)[chunk];
    }
#pragma unroll
    for (std::size_t i = 0, chunk = first; i < loads_per_thread; ++i, chunk += threads) {
      if (chunk < chunks && (!skips_zeros || (loaded[i].x | loaded[i].y | loaded[i].z | loaded[i].w) != 0))
        reinterpret_cast<uint4*>(to)[chunk] = loaded[i];
    }
  }
  if (rest < bytes) to[rest] = last;
}

}  // namespace stripunpack
