#include "plugins/generate/pack_channel.hpp"

#include <algorithm>
#include <array>

#include "support/bytes.hpp"

namespace stripunpack {
namespace {

void append_values(std::span<const Hit> hits, fed::Packing packing, std::vector<std::uint8_t>& bytes) {
  std::uint32_t pending = 0;
  std::uint32_t pending_bits = 0;
  for (const Hit hit : hits) {
    if (packing == fed::Packing::bits10) {
      pending = (pending << 10U) | hit.adc;
      for (pending_bits += 10; pending_bits >= 8; pending_bits -= 8) bytes.push_back(pending >> (pending_bits - 8));
    } else if (packing == fed::Packing::bits16) {
      bytes.push_back(hit.adc & 0xFFU);
      bytes.push_back(hit.adc >> 8U);
    } else if (packing == fed::Packing::bits8) {
      bytes.push_back(hit.adc == fed::adc_mask ? 255 : std::min<int>(hit.adc, 254));
    } else {
      bytes.push_back(std::min(hit.adc >> static_cast<unsigned>(packing), 255));
    }
  }
  if (pending_bits != 0) bytes.push_back(pending << (8 - pending_bits));
}

/// Like the firmware, it ends a group where an APV ends.
void append_groups(std::span<const Hit> hits, fed::Packing packing, std::vector<std::uint8_t>& bytes) {
  while (!hits.empty()) {
    std::size_t count = 1;
    while (count < hits.size() && hits[count].strip == hits[0].strip + count && hits[count].strip != strips_per_apv)
      ++count;
    bytes.push_back(hits[0].strip);
    bytes.push_back(count);
    append_values(hits.first(count), packing, bytes);
    hits = hits.subspan(count);
  }
}

}  // namespace

std::vector<std::uint8_t> pack_channel(const Readout& readout, std::span<const Hit> hits, MedianPair medians) {
  std::vector<std::uint8_t> bytes;
  bytes.reserve(readout.header_bytes + (4 * hits.size()));
  bytes.resize(readout.header_bytes);
  if (readout.header_bytes >= fed::raw_header_bytes) bytes[fed::packet_code_offset] = readout.packet_code;
  if (readout.header_bytes == fed::zs_header_bytes) store(bytes, fed::medians_offset, medians);

  if (readout.kind == ChannelKind::zero_suppressed) {
    append_groups(hits, readout.packing, bytes);
  } else if (readout.kind == ChannelKind::virgin_raw && !hits.empty()) {
    std::array<Hit, strips_per_channel> as_read{};
    for (const Hit hit : hits) as_read[fed::readout_position(hit.strip)] = hit;
    append_values(as_read, readout.packing, bytes);
  } else {
    append_values(hits, readout.packing, bytes);
  }
  store<std::uint16_t>(bytes, 0, bytes.size());
  return bytes;
}

}  // namespace stripunpack
