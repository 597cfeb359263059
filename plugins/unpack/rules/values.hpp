#pragma once

#include <algorithm>
#include <cstdint>

#include "dataformats/channel_locs.hpp"

namespace stripunpack {

/// A group's count of 0 stands for 256.
STRIPUNPACK_HD std::uint32_t group_size(std::uint32_t count_byte) {
  return count_byte == 0 ? strips_per_channel : count_byte;
}

/// The value that begins `bit` bits into the stream byte at `position`. That byte is `bytes[position ^ flip]`.
STRIPUNPACK_HD std::uint32_t read_value(const std::uint8_t* bytes, std::uint32_t position, std::uint32_t bit,
                                        std::uint32_t flip, fed::Packing packing) {
  const std::uint32_t first = bytes[position ^ flip];
  if (packing < fed::Packing::bits10) return first << static_cast<std::uint32_t>(packing);
  const std::uint32_t second = bytes[(position + 1) ^ flip];
  return (packing == fed::Packing::bits10 ? ((first << 8U) | second) >> (6 - bit) : first | (second << 8U)) &
         fed::adc_mask;
}

/// The value of a strip, or of a scope sample, in a channel that is not zero-suppressed.
STRIPUNPACK_HD std::uint32_t read_raw_value(const std::uint8_t* bytes, ChannelPlace place, std::uint32_t strip) {
  const std::uint32_t index = place.kind() == ChannelKind::virgin_raw ? fed::readout_position(strip) : strip;
  const std::uint32_t bit = index * fed::bits_of(place.packing());
  return read_value(bytes, place.position() + (bit / 8), bit % 8, place.flip(), place.packing());
}

/// Decodes a channel of any kind, one value after another.
STRIPUNPACK_HD void decode_serially(const std::uint8_t* bytes, ChannelPlace place, std::uint32_t first_strip,
                                    std::uint16_t* strips, std::uint16_t* adcs) {
  if (place.kind() != ChannelKind::zero_suppressed) {
    for (std::uint32_t strip = 0; strip < place.digis(); ++strip) {
      strips[strip] = first_strip + strip;
      adcs[strip] = read_raw_value(bytes, place, strip);
    }
    return;
  }
  const std::uint32_t bits = fed::bits_of(place.packing());
  std::uint32_t position = place.position();
  for (std::uint32_t done = 0; done < place.digis();) {
    const std::uint32_t first = first_strip + bytes[position ^ place.flip()];
    const std::uint32_t count = std::min(group_size(bytes[(position + 1) ^ place.flip()]), place.digis() - done);
    position += fed::group_header_bytes;
    for (std::uint32_t i = 0; i < count; ++i, ++done) {
      strips[done] = first + i;
      adcs[done] = read_value(bytes, position + (i * bits / 8), i * bits % 8, place.flip(), place.packing());
    }
    position += divide_up(count * bits, 8U);
  }
}

}  // namespace stripunpack
