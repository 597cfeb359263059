#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "dataformats/raw_event.hpp"

namespace stripunpack {

/// Gathers FED buffers in one host block, which then crosses the bus in one copy.
///
/// Buffers of other detectors are left out. Of a FED that occurs twice in an event, the first wins.
class RawEventBuilder {
 public:
  /// Limits of a batch, which keep all its offsets within 32 bits and its events within one launch.
  static constexpr std::size_t max_bytes = std::size_t{1} << 30U;
  static constexpr std::size_t max_events = 4096;

  /// `bytes` is the room for all buffers, each counted as `room_for` its size.
  RawEventBuilder(std::size_t events, std::size_t bytes, const Stream& stream);

  static constexpr std::size_t room_for(std::size_t size) { return round_up<std::size_t>(size, 8); }

  void begin_event();
  /// Adds a buffer to the current event.
  ///
  /// It may lie in `spare()` already, which saves the copy when it begins there. Such buffers must be added in the
  /// order of their addresses, and each must begin at least as far in as it will end up.
  void add(std::int64_t fed_id, std::span<const std::uint8_t> buffer);
  /// The room that is still unused, for a reader to fill directly.
  std::span<std::uint8_t> spare();
  /// The room that has been used.
  std::size_t bytes() const { return used_.bytes; }
  /// How many buffers were left out as repeats.
  std::uint64_t repeats() const { return repeats_; }

  RawEvent finish() &&;

 private:
  HostBlock<RawEventView> block_;
  RawEventView view_;
  RawEventView::Shape used_{};
  bool for_gpu_;
  std::uint64_t repeats_ = 0;
};

}  // namespace stripunpack
