#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "dataformats/fed_layout.hpp"
#include "plugins/generate/random.hpp"

namespace stripunpack {

/// What a FED buffer is packed from.
struct FedContent {
  struct Channel {
    std::vector<std::uint8_t> bytes;  ///< in stream order, with the header
    std::uint8_t status = fed::full_debug::good;
  };

  std::uint32_t id = first_fed_id;
  std::uint32_t trigger = 0;
  fed::Mode mode = fed::Mode::lite8;
  fed::HeaderType header = fed::HeaderType::full_debug;
  fed::BufferFormat format = fed::BufferFormat::old_slink;
  /// Bit `u`: unit `u` is present and enabled. The channels of other units are not used.
  std::uint8_t units = 0xFF;
  std::array<Channel, channels_per_fed> channels;
};

/// The buffer's words in their normal form, still without a CRC.
std::vector<std::uint64_t> lay_out_fed(const FedContent& content);

/// Gives such words their CRC, whatever they hold by now, and returns the bytes that are sent.
std::vector<std::uint8_t> seal_fed(std::vector<std::uint64_t> words, fed::BufferFormat format);

inline std::vector<std::uint8_t> pack_fed(const FedContent& content) {
  return seal_fed(lay_out_fed(content), content.format);
}

/// Packs a FED with one kind of damage. Most kinds come with a right CRC, so that they reach the later checks.
/// Only `with_frame` allows damage to the DAQ header, the trailer and the size, which FRD could not store.
std::vector<std::uint8_t> pack_damaged_fed(FedContent content, bool with_frame, Random& random);

}  // namespace stripunpack
