#include <algorithm>
#include <bit>
#include <vector>

#include "plugins/pack/packing.hpp"
#include "support/bytes.hpp"

namespace stripunpack::reference {
namespace {

namespace tracker = fed::tracker_header;
using Bytes = std::vector<std::uint8_t>;
using fed::word_bytes;

template <class Field>
void set(Bytes& buffer, std::size_t word, std::uint64_t value) {
  const std::size_t offset = word * word_bytes;
  store(buffer, offset, (load<std::uint64_t>(buffer, offset) & ~Field::mask) | Field::with(value));
}

/// The buffer in the old S-link format. It has whole words, and at least three.
Bytes normalised(std::span<const std::uint8_t> received) {
  Bytes buffer(received.begin(), received.end());
  const auto exchange_halves = [&](std::size_t first, std::size_t end) {
    for (std::size_t offset = first; offset < end; offset += word_bytes)
      store(buffer, offset, std::rotl(load<std::uint64_t>(buffer, offset), 32));
  };
  const auto header = load<std::uint64_t>(buffer, word_bytes);
  if (tracker::Format::of(header) == tracker::new_format) {
    exchange_halves(fed::fe_header_offset, buffer.size() - word_bytes);
    set<tracker::Format>(buffer, 1, tracker::old_format);
  } else if (tracker::Format::of(header) != tracker::old_format &&
             tracker::VmeFormat::of(header) == tracker::old_format) {
    exchange_halves(0, buffer.size());
  }
  return buffer;
}

void append_values(std::span<const std::uint16_t> values, bool has_ten_bits, Bytes& stream) {
  const std::size_t bits = has_ten_bits ? 10 : 8;
  std::uint32_t pending = 0;
  std::size_t pending_bits = 0;
  for (const std::uint32_t value : values) {
    pending = (pending << bits) | std::min(value, (1U << bits) - 1);
    for (pending_bits += bits; pending_bits >= 8; pending_bits -= 8) stream.push_back(pending >> (pending_bits - 8));
  }
  if (pending_bits != 0) stream.push_back(pending << (8 - pending_bits));
}

Bytes pack_channel(const DigisView& digis, Range range, bool has_ten_bits) {
  Bytes stream(fed::zs_header_bytes);
  stream[fed::packet_code_offset] = has_ten_bits ? fed::packet_code::zs10 : fed::packet_code::zs8;
  for (std::uint32_t first = range.begin, end = 0; first < range.end; first = end) {
    end = first + 1;
    if (digis.adc[first] == 0) continue;
    while (end < range.end && digis.adc[end] != 0 && digis.strip[end] == digis.strip[end - 1] + 1 &&
           digis.strip[end] % strips_per_channel != strips_per_apv) {
      ++end;
    }
    stream.push_back(digis.strip[first] % strips_per_channel);
    stream.push_back(end - first);
    append_values({&digis.adc[first], end - first}, has_ten_bits, stream);
  }
  store<std::uint16_t>(stream, 0, stream.size());
  return stream;
}

/// In stream order.
std::vector<Bytes> pack_units(const DigisView& digis, std::uint32_t event, std::uint32_t fed_id) {
  const std::span rows(&digis.cabling.row_of_input[input_of(fed_id, 0)], channels_per_fed);
  const bool has_ten_bits = std::ranges::any_of(rows, [&](std::uint32_t row) {
    return row != CablingView::no_row && digis.packing_of(event, row) != fed::Packing::bits8;
  });
  std::vector<Bytes> units(units_per_fed);
  for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) {
    const Range range = rows[channel] == CablingView::no_row ? Range{} : digis.of_row(event, rows[channel]);
    std::ranges::copy(pack_channel(digis, range, has_ten_bits), std::back_inserter(units[channel / channels_per_unit]));
  }
  return units;
}

std::uint16_t crc_of(const Bytes& buffer) {
  std::uint16_t crc = fed::crc_start;
  for (std::size_t i = 0; i < buffer.size(); ++i) {
    crc ^= buffer[i ^ 7U] << 8U;
    for (int bit = 0; bit < 8; ++bit) crc = (crc << 1U) ^ ((crc >> 15U) * fed::crc_polynomial);
  }
  return crc;
}

/// Empty if the FED is not rebuilt.
Bytes pack_fed(std::span<const std::uint8_t> received, std::uint32_t fed_id, std::vector<Bytes> units) {
  if (received.size() % word_bytes != 0 || received.size() < fed::frame_bytes) return {};
  const Bytes input = normalised(received);
  const auto header = load<std::uint64_t>(input, word_bytes);
  const auto type = static_cast<fed::HeaderType>(tracker::HeaderType::of(header));
  const bool is_full_debug = type == fed::HeaderType::full_debug;
  if (!is_full_debug && type != fed::HeaderType::apv_error) return {};
  if (static_cast<fed::Mode>(tracker::Mode::of(header)) == fed::Mode::spy) return {};
  const std::size_t unit_bytes = is_full_debug ? fed::full_debug::unit_bytes : fed::apv_error::unit_bytes;
  const std::size_t headers = fed::fe_header_offset + (units_per_fed * unit_bytes);
  if (input.size() < headers + word_bytes) return {};

  Bytes buffer(input.data(), input.data() + headers);
  set<fed::daq_header::SourceId>(buffer, 0, fed_id);
  set<tracker::Mode>(buffer, 1, static_cast<unsigned>(fed::Mode::zs));
  for (std::uint32_t unit = 0; unit < units_per_fed; ++unit) {
    const bool is_enabled = (tracker::EnableMask::of(header) >> unit & 1U) != 0;
    const bool is_missing = !is_full_debug && (tracker::MissingMask::of(header) >> unit & 1U) != 0;
    Bytes& stream = units[unit];
    if (!is_enabled || is_missing) stream.clear();
    if (is_full_debug) {
      const std::size_t own = fed::fe_header_offset + (unit * unit_bytes);
      if (!is_enabled) std::fill_n(&buffer[own], channels_per_unit * fed::full_debug::status_bits / 8, 0);
      store<std::uint16_t>(buffer, own + fed::full_debug::length_offset, stream.size());
    }
    stream.resize(round_up<std::size_t>(stream.size(), word_bytes));
    for (std::size_t i = 0; i < stream.size(); ++i) buffer.push_back(stream[i ^ 7U]);
  }
  buffer.insert(buffer.end(), input.end() - word_bytes, input.end());
  const std::size_t words = buffer.size() / word_bytes;
  set<fed::trailer::Words>(buffer, words - 1, words);
  set<fed::trailer::Crc>(buffer, words - 1, 0);
  set<fed::trailer::Crc>(buffer, words - 1, crc_of(buffer));
  return buffer;
}

}  // namespace

PackedFeds pack(RawEvent& raw, Digis& digis, const Stream& stream) {
  const DigisView from = digis.host();
  Bytes bytes;
  std::vector<std::uint32_t> offsets{0};
  for (std::uint32_t event = 0; event < from.shape.events; ++event) {
    for (std::uint32_t fed_id = first_fed_id; is_strip_fed(fed_id); ++fed_id) {
      const Fragment fragment = raw.host().fragment(event, fed_id);
      if (fragment.is_present() && from.cabling.fed_is_cabled[fed_id - first_fed_id]) {
        const Bytes buffer = pack_fed(raw.host().buffer(fragment), fed_id, pack_units(from, event, fed_id));
        bytes.insert(bytes.end(), buffer.begin(), buffer.end());
      }
      offsets.push_back(bytes.size());
    }
  }
  HostBlock<PackedFedsView> block({from.shape.events, offsets.back()}, stream);
  PackedFedsView to = block.view();
  std::ranges::copy(offsets, to.fed_offsets.begin());
  std::ranges::copy(bytes, to.bytes.begin());
  return {std::move(block), digis.cabling()};
}

}  // namespace stripunpack::reference
