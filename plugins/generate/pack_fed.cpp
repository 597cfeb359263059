#include "plugins/generate/pack_fed.hpp"

#include <bit>

#include "support/bytes.hpp"

namespace stripunpack {
namespace {

constexpr std::uint8_t pipeline_address = 0xDE;

std::uint64_t exchange_halves(std::uint64_t word) { return std::rotl(word, 32); }

std::uint64_t daq_header(const FedContent& content) {
  using namespace fed::daq_header;
  constexpr std::uint32_t simulated = 5;
  return Marker::with(marker) | EventType::with(simulated) | Trigger::with(content.trigger) |
         SourceId::with(content.id);
}

std::uint64_t tracker_header(const FedContent& content) {
  using namespace fed::tracker_header;
  const bool is_new = content.format == fed::BufferFormat::new_format;
  const std::uint64_t word =
      Format::with(is_new ? new_format : old_format) | HeaderType::with(static_cast<unsigned>(content.header)) |
      Mode::with(static_cast<unsigned>(content.mode)) | EmulatorAddress::with(pipeline_address) |
      AddressGoodMask::with(content.units) | EnableMask::with(content.units) | MissingMask::with(~content.units);
  // The new format has its fields in place as received.
  return is_new ? exchange_halves(word) : word;
}

std::uint64_t trailer(std::size_t words) {
  using namespace fed::trailer;
  constexpr std::uint32_t ready = 8;
  return Marker::with(marker) | Words::with(words) | Throttling::with(ready);
}

/// Writes a unit's part of the FE header, which is zero before.
void write_unit_header(std::span<const FedContent::Channel> channels, std::size_t length,
                       std::span<std::uint8_t> header) {
  const bool is_full_debug = header.size() == fed::full_debug::unit_bytes;
  const std::uint32_t width = is_full_debug ? fed::full_debug::status_bits : fed::apv_error::status_bits;
  for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
    std::uint32_t status = channels[place].status;
    if (!is_full_debug) status = status == fed::full_debug::good ? fed::apv_error::good : status & 1U;
    for (std::uint32_t i = 0, bit = width * (channels_per_unit - 1 - place); i < width; ++i, ++bit) {
      header[bit / 8] |= (status >> i & 1U) << (bit % 8);
    }
  }
  if (!is_full_debug) return;
  header[fed::full_debug::address_offset] = pipeline_address;
  store<std::uint16_t>(header, fed::full_debug::length_offset, length);
}

std::uint16_t crc_of(std::span<const std::uint64_t> words) {
  static constexpr auto table = [] {
    std::array<std::uint16_t, 256> entries{};
    for (std::uint32_t byte = 0; byte < entries.size(); ++byte) {
      std::uint32_t crc = byte << 8U;
      for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc & 0x8000U) != 0 ? fed::crc_polynomial : 0);
      entries[byte] = crc;
    }
    return entries;
  }();
  std::uint16_t crc = fed::crc_start;
  for (std::uint64_t word : words) {
    for (std::uint32_t i = 0; i < fed::word_bytes; ++i, word <<= 8U)
      crc = (crc << 8U) ^ table[(crc >> 8U) ^ (word >> 56U)];
  }
  return crc;
}

}  // namespace

std::vector<std::uint64_t> lay_out_fed(const FedContent& content) {
  const std::size_t unit_bytes =
      content.header == fed::HeaderType::full_debug ? fed::full_debug::unit_bytes : fed::apv_error::unit_bytes;
  std::vector<std::uint8_t> fe_header(units_per_fed * unit_bytes);
  std::vector<std::uint8_t> stream;
  for (std::size_t unit = 0; unit < units_per_fed; ++unit) {
    if ((content.units >> unit & 1U) == 0) continue;
    const auto channels = std::span(content.channels).subspan(unit * channels_per_unit, channels_per_unit);
    const std::size_t begin = stream.size();
    for (const FedContent::Channel& channel : channels)
      stream.insert(stream.end(), channel.bytes.begin(), channel.bytes.end());
    write_unit_header(channels, stream.size() - begin, std::span(fe_header).subspan(unit * unit_bytes, unit_bytes));
    stream.resize(round_up<std::size_t>(stream.size(), fed::word_bytes));
  }

  std::vector<std::uint64_t> words{daq_header(content), tracker_header(content)};
  for (std::size_t i = 0; i < fe_header.size(); i += fed::word_bytes)
    words.push_back(load<std::uint64_t>(fe_header, i));
  for (std::size_t i = 0; i < stream.size(); i += fed::word_bytes)
    words.push_back(__builtin_bswap64(load<std::uint64_t>(stream, i)));
  words.push_back(trailer(words.size() + 1));
  return words;
}

std::vector<std::uint8_t> seal_fed(std::vector<std::uint64_t> words, fed::BufferFormat format) {
  words.back() &= ~fed::trailer::Crc::mask;
  words.back() |= fed::trailer::Crc::with(crc_of(words));
  std::vector<std::uint8_t> bytes(words.size() * fed::word_bytes);
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool is_inner = i != 0 && i + 1 != words.size();
    const bool exchanged =
        format == fed::BufferFormat::old_vme || (format == fed::BufferFormat::new_format && is_inner);
    store(bytes, i * fed::word_bytes, exchanged ? exchange_halves(words[i]) : words[i]);
  }
  return bytes;
}

}  // namespace stripunpack
