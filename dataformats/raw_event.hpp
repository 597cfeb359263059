#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>

#include "cuda_utils/mirrored.hpp"
#include "dataformats/tracker.hpp"

namespace stripunpack {

/// Where a FED's buffer is among the bytes of a `RawEvent`. The offset is a multiple of 8.
struct alignas(8) Fragment {
  static constexpr std::uint32_t absent = 0xFFFFFFFF;

  std::uint32_t offset = 0;
  std::uint32_t size = absent;

  STRIPUNPACK_HD bool is_present() const { return size != absent; }
};
static_assert(sizeof(Fragment) == 8);

/// The strip FED buffers of one or more events, unparsed.
struct RawEventView {
  struct Shape {
    std::uint32_t events;
    std::uint32_t bytes;             ///< a multiple of `load_bytes`
    std::uint32_t largest_fragment;  ///< in bytes; a bound will do
  };
  /// Any aligned load of this width that touches a fragment stays within `bytes`.
  static constexpr std::uint32_t load_bytes = 16;

  Shape shape;
  Column<Fragment> fragments;  ///< for each event, one for each strip FED id
  Column<std::uint8_t> bytes;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(fragments, std::size_t{shape.events} * fed_count);
    visit(bytes, shape.bytes);
  }

  /// On the device a single event of a usual size gets one of a few shapes, so that events share their blocks and
  /// graphs.
  static Shape on_device(Shape shape) {
    constexpr std::uint32_t least = 1U << 16U;
    constexpr std::uint32_t most = 1U << 22U;
    if (shape.events != 1 || shape.bytes > most) return shape;
    const std::uint32_t room = std::bit_ceil(std::max(shape.bytes, least));
    return {1, room, room};
  }

  STRIPUNPACK_HD Fragment fragment(std::uint32_t event, std::uint32_t fed_id) const {
    return fragments[(event * fed_count) + fed_id - first_fed_id];
  }
  /// The bytes of a fragment that is present.
  std::span<const std::uint8_t> buffer(Fragment fragment) const {
    return {bytes.data() + fragment.offset, fragment.size};
  }
};

struct RawEvent : Mirrored<RawEventView> {
  static constexpr const char* name = "RawEvent";
  explicit RawEvent(HostBlock<RawEventView> block) : Mirrored(std::move(block)) {}
  explicit RawEvent(DeviceBlock<RawEventView> block) : Mirrored(std::move(block)) {}
};

}  // namespace stripunpack
