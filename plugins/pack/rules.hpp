#pragma once

#include <algorithm>
#include <cstdint>

#include "dataformats/digis.hpp"
#include "plugins/unpack/rules/fed_buffer.hpp"

// How a FED is built anew, for the cpu and cuda back ends.
namespace stripunpack::packing {

/// The sizes in a new buffer. All are 0 for a FED that is not rebuilt.
struct FedSizes {
  std::uint16_t headers;
  std::uint16_t units[units_per_fed];  ///< without padding; 0 for one that is left out

  STRIPUNPACK_HD std::uint32_t unit_begin(std::uint32_t unit) const {
    std::uint32_t position = headers;
    for (std::uint32_t i = 0; i < units_per_fed; ++i)
      position += i < unit ? round_up<std::uint32_t>(units[i], fed::word_bytes) : 0;
    return position;
  }
  STRIPUNPACK_HD std::uint32_t total() const { return headers == 0 ? 0 : unit_begin(units_per_fed) + fed::word_bytes; }
};

/// Opens the input's buffer. Whatever else is wrong with it, it is rebuilt if its headers can be read.
STRIPUNPACK_HD bool open(FedBuffer& input) {
  const Reason fault = input.open(true);
  return fault == Reason::ok || fault == Reason::payload_over_64k;
}

/// An APV-error header stays as it is, so a unit that it calls missing must stay away.
STRIPUNPACK_HD bool has_unit(const FedBuffer& input, std::uint32_t unit) {
  return (input.enabled_units() >> unit & 1U) != 0 && (input.has_full_debug_header() || input.is_present(unit));
}

template <class Field>
STRIPUNPACK_HD std::uint64_t replaced(std::uint64_t word, std::uint64_t value) {
  return (word & ~Field::mask) | Field::with(value);
}

/// A word of the new buffer before its payload.
STRIPUNPACK_HD std::uint64_t header_word(const FedBuffer& input, std::uint32_t index, std::uint32_t fed_id,
                                         const FedSizes& sizes) {
  namespace tracker = fed::tracker_header;
  if (index == 0) return replaced<fed::daq_header::SourceId>(input.daq_header(), fed_id);
  if (index == 1) {
    const std::uint64_t word = replaced<tracker::Mode>(input.tracker_header(), static_cast<unsigned>(fed::Mode::zs));
    return input.flip() == 7 ? word : replaced<tracker::Format>(word, tracker::old_format);
  }
  const std::uint64_t word = input.normal_inner(input.received_word(index));
  if (!input.has_full_debug_header()) return word;
  // A unit has two words. Its status bits fill the first, and a byte of the second.
  using LastStatus = fed::Field<0, 8>;
  using Length = fed::Field<48, 16>;
  const std::uint32_t unit = (index / 2) - 1;
  if (index % 2 == 0) return has_unit(input, unit) ? word : 0;
  return replaced<Length>(has_unit(input, unit) ? word : word & ~LastStatus::mask, sizes.units[unit]);
}

/// Its CRC is yet to be replaced.
STRIPUNPACK_HD std::uint64_t trailer_word(const FedBuffer& input, const FedSizes& sizes) {
  return replaced<fed::trailer::Words>(input.trailer(), sizes.total() / fed::word_bytes);
}

/// The digis of a FED's channel; none if it is not cabled.
STRIPUNPACK_HD Range digis_of(const DigisView& digis, std::uint32_t event, std::uint32_t input) {
  const std::uint32_t row = digis.cabling.row_of_input[input];
  return row == CablingView::no_row ? Range{0, 0} : digis.of_row(event, row);
}

/// Whether a FED's channel makes the FED's values 10 bits wide.
STRIPUNPACK_HD bool needs_ten_bits(const DigisView& digis, std::uint32_t event, std::uint32_t input) {
  const std::uint32_t row = digis.cabling.row_of_input[input];
  return row != CablingView::no_row && digis.packing_of(event, row) != fed::Packing::bits8;
}

/// One that is not there has a value of 0.
struct Digi {
  std::uint32_t strip = 0;
  std::uint32_t adc = 0;
};

STRIPUNPACK_HD Digi digi_at(const DigisView& digis, Range channel, std::uint32_t i) {
  return i - channel.begin < channel.size() ? Digi{digis.strip[i], digis.adc[i]} : Digi{};
}

/// Like the firmware, the packer ends a group where an APV ends.
STRIPUNPACK_HD bool share_group(Digi first, Digi second) {
  return first.adc != 0 && second.adc != 0 && second.strip == first.strip + 1 && second.strip % strips_per_apv != 0;
}

/// Writes the payload of a buffer in the old S-link format. Each byte is written once, so any order will do.
struct PayloadWriter {
  std::uint8_t* buffer;
  bool has_ten_bits;

  STRIPUNPACK_HD void put(std::uint32_t position, std::uint32_t byte) const { buffer[position ^ 7U] = byte; }

  STRIPUNPACK_HD void put_channel_header(Range channel) const {
    put(channel.begin, channel.size());
    put(channel.begin + 1, channel.size() >> 8U);
    put(channel.begin + fed::packet_code_offset, has_ten_bits ? fed::packet_code::zs10 : fed::packet_code::zs8);
    for (std::uint32_t i = fed::medians_offset; i < fed::zs_header_bytes; ++i) put(channel.begin + i, 0);
  }

  STRIPUNPACK_HD void pad_unit(std::uint32_t end) const {
    for (; end % fed::word_bytes != 0; ++end) put(end, 0);
  }

  /// The bytes that a digi adds to its group, in which `place` others come before it.
  STRIPUNPACK_HD std::uint32_t bytes_of_digi(std::uint32_t place) const {
    return (place == 0 ? fed::group_header_bytes : 0) + (has_ten_bits && place % 4 == 0 ? 2 : 1);
  }

  /// `end` is the position after those bytes.
  STRIPUNPACK_HD void put_digi(std::uint32_t end, std::uint32_t place, Digi before, Digi digi, bool is_last) const {
    const std::uint32_t count = place + 1;
    const std::uint32_t values = end - (has_ten_bits ? divide_up(10 * count, 8U) : count);
    if (place == 0) put(values - 2, digi.strip);
    if (is_last) put(values - 1, count);
    if (!has_ten_bits) return put(end - 1, std::min(digi.adc, 255U));
    // A digi completes the byte that it shares with the one before, and leaves its last byte to the next, if that can.
    const std::uint32_t adc = std::min(digi.adc, +fed::adc_mask);
    const std::uint32_t taken = 2 * (place % 4);
    put(end - 2, (std::min(before.adc, +fed::adc_mask) << (8 - taken)) | (adc >> (2 + taken)));
    if (is_last || taken == 6) put(end - 1, adc << (6 - taken));
  }
};

}  // namespace stripunpack::packing
