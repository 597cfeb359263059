#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "dataformats/medians.hpp"
#include "plugins/generate/readout.hpp"

namespace stripunpack {

/// A strip of a channel and its 10-bit value.
struct Hit {
  std::uint16_t strip;
  std::uint16_t adc;

  bool operator==(const Hit&) const = default;
};

/// A channel in stream order, with its header. The hits are in rising order; a readout without zero suppression needs
/// one for each strip or sample. Values that the packing cannot hold lose their low bits and saturate.
std::vector<std::uint8_t> pack_channel(const Readout& readout, std::span<const Hit> hits, MedianPair medians = {0, 0});

}  // namespace stripunpack
