#pragma once

#include <cstdint>
#include <span>

#include "plugins/unpack/cpu/locate.hpp"
#include "plugins/unpack/fault_tally.hpp"

namespace stripunpack::cpu {

/// What the digis of located channels are taken from.
struct DigiSource {
  RawEventView raw;
  ChannelLocsView locs;
  const StagedDigis& staged;
};

/// Decodes some `rows` of an event, one after another, to `strips` and `adcs`, which need `StagedDigis::slack`. The
/// strips of the `i`-th of them are counted from 256 times `pairs[i]`.
void decode_channels(const DigiSource& source, std::uint32_t event, Range rows, const std::uint8_t* pairs,
                     std::uint16_t* strips, std::uint16_t* adcs);

/// Writes the kind and the packing of each place, a vector at a time.
void describe_channels(std::span<const ChannelPlace> places, ChannelKind* kinds, fed::Packing* packings);

/// The name of the instruction set that is in use.
const char* instruction_set();

Unpacked unpack(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream);

}  // namespace stripunpack::cpu
