#pragma once

#include <array>
#include <cstdint>

#include "plugins/unpack/rules/fed_checks.hpp"

namespace stripunpack::cpu {

/// A copy of a FED's buffer in stream order, so that one load gives a channel's length or a group's values.
class Payload {
 public:
  explicit Payload(const FedBuffer& buffer);

  /// By position. Loads may reach a vector past the end of the buffer.
  const std::uint8_t* bytes() const { return reinterpret_cast<const std::uint8_t*>(words_.data()); }

  /// Gives what `walk_units` gives. The extents of units that are not in the payload become zero.
  Walk find_channels(const WalkedFed& fed, ChannelExtent* extents) const;

 private:
  alignas(64) std::array<std::uint64_t, (fed::max_payload_bytes + 256) / fed::word_bytes> words_;
};

}  // namespace stripunpack::cpu
