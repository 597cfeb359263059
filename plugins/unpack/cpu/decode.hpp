#pragma once

#include <cstdint>
#include <span>

#include "plugins/unpack/cpu/locate.hpp"
#include "plugins/unpack/fault_tally.hpp"

namespace stripunpack::cpu {

/// Decoding stores whole vectors, and may write this many elements past the last digi.
inline constexpr std::uint32_t decode_slack = 16;

/// Decodes up to `Tile::max_rows` channels, one after another, to `strips` and `adcs`. The strips of channel `i` are
/// counted from `first_strips[i]`.
void decode_channels(const RawEventView& raw, std::span<const ChannelPlace> places, const std::uint16_t* first_strips,
                     std::uint16_t* strips, std::uint16_t* adcs);

/// The name of the instruction set that is in use.
const char* instruction_set();

Unpacked unpack(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
                FaultTally& faults, const Stream& stream);

}  // namespace stripunpack::cpu
