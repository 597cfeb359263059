#pragma once

#include "dataformats/raw_event.hpp"

namespace stripunpack {

/// A FED buffer of the host program, and where it goes among the bytes of a `RawEvent`.
struct alignas(16) HostBuffer {
  const std::uint8_t* bytes = nullptr;
  Fragment fragment;
};

}  // namespace stripunpack

namespace stripunpack::gpu {

/// Throws a `ConfigError` unless a kernel can read host memory at that address.
void require_pinned(const void* address);

/// Queues a kernel that reads the buffers where they are; a copy for each would take thirty times as long.
/// `buffers` is pinned too, and has an entry for each fragment of `shape`.
RawEvent gather_pinned(const HostBuffer* buffers, const RawEventView::Shape& shape, const Stream& stream);

}  // namespace stripunpack::gpu
