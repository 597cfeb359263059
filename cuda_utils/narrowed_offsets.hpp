#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "cuda_utils/column.hpp"
#include "cuda_utils/memory.hpp"

namespace stripunpack {

/// A column of offsets that rise slowly, and so can be narrowed.
struct SlowOffsets : Column<std::uint32_t> {
  /// The most that an offset may exceed the one before it.
  static constexpr std::uint32_t largest_step = 2048;

  using Column::operator=;
};

/// Offsets on their way to the host at about half their size: the first of each group in full, and 16 bits of each.
/// Only builds with CUDA define it.
class NarrowedOffsets {
 public:
  /// Fewer do not repay the launch.
  static constexpr std::size_t least_worthwhile = 100'000;

  struct Group {
    static constexpr std::uint32_t size = 32;
    static_assert((size - 1) * SlowOffsets::largest_step <= 0xFFFF);

    std::uint32_t first;
    std::uint16_t past_first[size];
  };

  /// Queues the download of as many as `to` holds.
  NarrowedOffsets(std::span<std::uint32_t> to, const std::uint32_t* on_device, const Stream& stream);

  /// Fills `to`, once the stream has finished.
  void widen() const;

 private:
  std::span<std::uint32_t> to_;
  host_ptr<Group[]> groups_;
};

}  // namespace stripunpack
