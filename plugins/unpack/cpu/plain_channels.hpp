#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "dataformats/channel_locs.hpp"
#include "plugins/unpack/rules/fed_checks.hpp"

namespace stripunpack::cpu {

/// Some of a FED's channels.
class ChannelSet {
 public:
  /// A bit for each channel from `first` on. They lie within one half of the FED.
  void add(std::uint32_t first, std::uint64_t bits) { halves_[first / half] |= bits << (first % half); }
  std::uint64_t from(std::uint32_t first) const { return halves_[first / half] >> (first % half); }

  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t first = 0; first < channels_per_fed; first += half) {
      for (std::uint64_t bits = from(first); bits != 0; bits &= bits - 1) visit(first + std::countr_zero(bits));
    }
  }

 private:
  static constexpr std::uint32_t half = channels_per_fed / 2;
  std::array<std::uint64_t, 2> halves_{};
};

/// Writes the `places` of a FED's *plain* channels. Returns the channels that have `rows`, and are not plain or are
/// `suspected`; their places are yet to be found. The status bits are not looked at.
///
/// Channel by channel, each loop over groups would end in a mispredicted branch. So a vector lane takes a channel, and
/// all advance together, a group in each round. The extents of units that are not in the payload must be zero.
ChannelSet place_plain_channels(const WalkedFed& fed, std::uint32_t fed_offset, const std::uint16_t* rows,
                                ChannelSet suspected, ChannelPlace* places);

}  // namespace stripunpack::cpu
