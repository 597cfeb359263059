#pragma once

#include <cstdint>
#include <vector>

#include "dataformats/channel_kind.hpp"
#include "dataformats/medians.hpp"
#include "plugins/unpack/reference/buffer.hpp"

namespace stripunpack::reference {

struct Digi {
  std::uint16_t strip;
  std::uint16_t adc;
};

struct Channel {
  Reason reason = Reason::ok;
  ChannelKind kind = ChannelKind::zero_suppressed;
  fed::Packing packing = fed::Packing::bits8;
  MedianPair medians;
  std::vector<Digi> digis;
  Bytes used;  ///< the bytes after the header that the digis come from
};

/// Whether the legacy numbering has no meaning for `mode`, so that it is read as scope data with a warning.
bool is_unknown_legacy_mode(fed::Mode mode);

/// Decodes a channel of an accepted FED into `result`, whose storage is used again.
void read_channel(const Buffer& buffer, std::uint32_t channel, const UnpackConfig& config, Channel& result);

}  // namespace stripunpack::reference
