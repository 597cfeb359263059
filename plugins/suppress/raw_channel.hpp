#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "dataformats/channel_kind.hpp"
#include "dataformats/tracker.hpp"

namespace stripunpack {

/// A virgin-raw or processed-raw channel on the host.
struct RawChannel {
  std::uint32_t row;
  ChannelKind kind;
  const std::uint16_t* values;  ///< 256, in strip order
};

/// A zero-suppressed channel on the host, some of whose APVs may have been sent whole.
struct HybridChannel {
  std::uint32_t row;
  std::span<const std::uint16_t> strips;  ///< within the module
  const std::uint16_t* adcs;
};

/// What zero suppression leaves of either. Strips count within the channel.
struct KeptStrips {
  std::uint32_t count = 0;
  std::uint32_t restored_apvs = 0;  ///< a bit for each
  std::array<std::uint8_t, strips_per_channel> strip;
  std::array<std::uint16_t, strips_per_channel> adc;

  void add(std::uint32_t at_strip, std::uint32_t value) {
    strip[count] = at_strip;
    adc[count++] = value;
  }
};

}  // namespace stripunpack
