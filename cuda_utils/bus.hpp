#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

#include "cuda_utils/memory.hpp"

namespace stripunpack {

/// Chooses how pinned blocks reach the device: by the copy engine, or by a kernel that reads host memory. The streams
/// of a `Context` share it, from any thread.
///
/// The engine leaves the bus idle for some 10 µs between the copies of different streams, and kernels fill those
/// pauses. But they ask for the bytes in smaller pieces, which is slower and gets in the way of downloads. So they help
/// only while uploads are the limit. A kernel also takes a single event on an idle bus, because it becomes part of that
/// event's graph, and so saves the host a call to the driver.
class Bus {
 public:
  explicit Bus(bool narrows) : narrows_offsets(narrows) {}

  const bool narrows_offsets;

  /// Queues the copy. `from` is pinned, and both are aligned as blocks are. Only builds with CUDA define it.
  void upload(DeviceSpan<std::byte> to, const std::byte* from, const Stream& stream);

  void note_download(std::size_t bytes) {
    if (bytes < least_download_bytes) return;
    const std::scoped_lock lock(mutex_);
    downloads_until_ = uploads_ + uploads_after_download;
  }

 private:
  static constexpr std::size_t large_bytes = 2'000'000;
  static constexpr std::size_t least_download_bytes = 100'000;
  static constexpr std::uint64_t uploads_after_download = 32;
  /// With so many uploads unfinished, the bus is not idle.
  static constexpr std::size_t crowd = 2;
  /// With so many uploads unfinished, they are the limit.
  static constexpr std::size_t backlog = 8;

  struct Upload {
    std::weak_ptr<Timeline> timeline;
    Timeline::Ticket ticket = 0;
  };

  /// The grid of the kernel, or 0 for the copy engine.
  unsigned pulling_blocks(std::size_t bytes, const Stream& stream);

  std::mutex mutex_;
  std::uint64_t uploads_ = 0;
  std::uint64_t downloads_until_ = 0;
  std::array<Upload, backlog> latest_;
};

}  // namespace stripunpack
