#pragma once

#include <algorithm>
#include <cstdint>

#include "dataformats/channel_locs.hpp"
#include "dataformats/raw_event.hpp"

namespace stripunpack::cpu {

/// The digis of all 8-bit zero-suppressed channels, in FED order. The walk that checks a channel's groups also decodes
/// them, so that putting the digis into rows takes a copy for each channel and no second walk.
class StagedDigis {
 public:
  /// Vectors may reach this many elements past the last digi, here and where the digis are copied to.
  static constexpr std::uint32_t slack = 32;
  /// A digi has its strip in the high byte, and the byte that the FED has sent in the low one.
  static constexpr std::uint32_t strip_shift = 8;

  static constexpr bool holds(ChannelKind kind, fed::Packing packing) {
    return kind == ChannelKind::zero_suppressed && packing < fed::Packing::bits10;
  }

  StagedDigis(const RawEventView& raw, std::uint32_t rows, const Stream& stream)
      : digis_(make_host_unique<std::uint16_t[]>(most_digis(raw) + slack, stream)),
        starts_(make_host_unique<std::uint32_t[]>(std::size_t{raw.shape.events} * rows, stream)),
        rows_(rows) {}

  std::uint16_t* digis() const { return digis_.get(); }
  /// Where the next FED's digis go.
  std::uint16_t* end() const { return digis() + used_; }
  void extend_to(const std::uint16_t* end) { used_ = end - digis(); }
  /// For each row of an event, where its digis begin. Its place says how many of them count.
  std::uint32_t* starts(std::uint32_t event) const { return starts_.get() + (std::size_t{event} * rows_); }

 private:
  /// Each digi has taken a byte of its FED. The walk of a channel ends with the first group that passes the last strip.
  static std::size_t most_digis(const RawEventView& raw) {
    constexpr std::uint32_t most_per_fed = channels_per_fed * 2 * strips_per_channel;
    std::size_t digis = 0;
    for (const Fragment fragment : raw.fragments)
      digis += fragment.is_present() ? std::min(fragment.size, most_per_fed) : 0;
    return digis;
  }

  host_ptr<std::uint16_t[]> digis_;
  host_ptr<std::uint32_t[]> starts_;
  std::uint32_t rows_;
  std::uint32_t used_ = 0;
};

}  // namespace stripunpack::cpu
