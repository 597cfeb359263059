#pragma once

#include <cstdint>
#include <span>

#include "api/cuda/gather_pinned.hpp"

namespace stripunpack {

inline constexpr std::uint32_t cache_line = 64;

/// Copies each buffer that is present to its offset in `to`, and writes up to the end of its last cache line. `to` and
/// the offsets are multiples of `cache_line`.
///
/// Only the GPU reads the copy, so it goes past the caches. The reads would wait for memory at the start of each
/// buffer, and so are prefetched across buffers.
void stream_buffers(std::span<const HostBuffer> buffers, std::uint8_t* to);

}  // namespace stripunpack
