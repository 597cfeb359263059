#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "dataformats/channel_locs.hpp"
#include "plugins/unpack/cpu/payload.hpp"
#include "plugins/unpack/cpu/staged_digis.hpp"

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

/// A FED whose channels have been found, and where the findings about them go.
struct FedWork {
  const WalkedFed& fed;
  const Payload& payload;
  std::uint32_t offset;             ///< of the buffer in its `RawEvent`
  const std::uint8_t* next_buffer;  ///< to be fetched from memory meanwhile
  const std::uint16_t* rows;        ///< for each channel, like the next two
  ChannelPlace* places;
  std::uint32_t* starts;
  StagedDigis* staged;  ///< null if nothing will be decoded; `starts` is then not written
};

/// Writes the places of the *plain* channels, and stages every 8-bit digi that `check_channel` could accept.
/// Returns the channels that have rows, and are not plain or are `suspected`; their places are yet to be found.
///
/// The status bits are not looked at. The extents of units that are not in the payload must be zero.
ChannelSet place_plain_channels(const FedWork& work, ChannelSet suspected);

}  // namespace stripunpack::cpu
