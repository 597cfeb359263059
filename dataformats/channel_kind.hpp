#pragma once

#include <cstdint>

namespace stripunpack {

/// What a channel's values are. A channel that gives none counts as `zero_suppressed`.
enum class ChannelKind : std::uint8_t {
  zero_suppressed,  ///< the strips that were hit
  scope,            ///< samples in time
  virgin_raw,       ///< all 256 strips, with their pedestals
  processed_raw,    ///< all 256 strips, without
};

}  // namespace stripunpack
