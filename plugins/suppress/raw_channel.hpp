#pragma once

#include <array>
#include <cstdint>

#include "dataformats/channel_kind.hpp"
#include "dataformats/tracker.hpp"

namespace stripunpack {

/// A virgin-raw or processed-raw channel on the host.
struct RawChannel {
  std::uint32_t row;
  ChannelKind kind;
  const std::uint16_t* values;  ///< 256, in strip order
};

/// What zero suppression leaves of it. Strips count within the channel.
struct KeptStrips {
  std::uint32_t count = 0;
  std::array<std::uint8_t, strips_per_channel> strip;
  std::array<std::uint8_t, strips_per_channel> adc;
};

}  // namespace stripunpack
