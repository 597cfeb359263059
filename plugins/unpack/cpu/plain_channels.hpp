#pragma once

#include <array>
#include <cstdint>

#include "plugins/unpack/rules/fed_checks.hpp"

namespace stripunpack::cpu {

/// The `ChannelPlace`, as a word, of each channel of a FED that is *plain*, and `not_plain` for the others.
using PlainPlaces = std::array<std::uint64_t, channels_per_fed>;
inline constexpr std::uint64_t not_plain = ~std::uint64_t{0};

/// The status bits are not looked at.
///
/// Channel by channel, each loop over groups would end in a mispredicted branch. So a vector lane takes a channel, and
/// all advance together, a group in each round. The extents of units that are not in the payload must be zero.
void place_plain_channels(const WalkedFed& fed, std::uint32_t fed_offset, PlainPlaces& places);

}  // namespace stripunpack::cpu
