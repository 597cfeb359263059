#pragma once

#include <cstdint>

#include "cuda_utils/portability.hpp"
#include "dataformats/tracker.hpp"

/// The constants of the FED buffer. docs/data-format.md draws it.
namespace stripunpack::fed {

/// `Width` bits of a 64-bit word, from bit `Low` up.
template <unsigned Low, unsigned Width>
struct Field {
  static constexpr std::uint64_t mask = ((std::uint64_t{1} << Width) - 1) << Low;

  STRIPUNPACK_HD static constexpr std::uint32_t of(std::uint64_t word) {
    return static_cast<std::uint32_t>((word & mask) >> Low);
  }
  STRIPUNPACK_HD static constexpr std::uint64_t with(std::uint64_t value) { return (value << Low) & mask; }
};

inline constexpr std::uint32_t word_bytes = 8;
inline constexpr std::uint32_t fe_header_offset = 16;
/// The DAQ header, the tracker header and the trailer.
inline constexpr std::uint32_t frame_bytes = 24;
inline constexpr std::uint32_t max_payload_bytes = 65535;
/// Zero-suppressed and 10-bit channels of this length or more are dropped.
inline constexpr std::uint32_t channel_length_limit = 4096;

namespace daq_header {
using Marker = Field<60, 4>;
using EventType = Field<56, 4>;
using Trigger = Field<32, 24>;
using Crossing = Field<20, 12>;
using SourceId = Field<8, 12>;
inline constexpr std::uint32_t marker = 0x5;
}  // namespace daq_header

namespace trailer {
using Marker = Field<60, 4>;
using Words = Field<32, 24>;
using Crc = Field<16, 16>;
using LinkError = Field<15, 1>;
using WrongFed = Field<14, 1>;
using Throttling = Field<4, 4>;
using LinkCrcError = Field<2, 1>;
inline constexpr std::uint32_t marker = 0xA;
}  // namespace trailer

/// In each mask, bit `u` stands for front-end unit `u`.
namespace tracker_header {
using Format = Field<56, 8>;
/// Where a VME buffer has `Format`, as received.
using VmeFormat = Field<24, 8>;
using HeaderType = Field<52, 4>;
using Mode = Field<48, 4>;
using EmulatorAddress = Field<40, 8>;
using AddressGoodMask = Field<32, 8>;
using EnableMask = Field<24, 8>;
using OverflowMask = Field<16, 8>;
using MissingMask = Field<8, 8>;
inline constexpr std::uint32_t old_format = 0xED;
inline constexpr std::uint32_t new_format = 0xC5;
}  // namespace tracker_header

enum class BufferFormat : std::uint8_t { old_slink, old_vme, new_format };

enum class HeaderType : std::uint8_t { full_debug = 1, apv_error = 2 };

namespace full_debug {
inline constexpr std::uint32_t unit_bytes = 16;
inline constexpr std::uint32_t address_offset = 9;
inline constexpr std::uint32_t length_offset = 14;
inline constexpr std::uint32_t status_bits = 6;
// Each bit of a channel's status is 1 when all is well.
inline constexpr std::uint32_t locked = 0x20;
inline constexpr std::uint32_t in_sync = 0x10;
inline constexpr std::uint32_t no_apv_errors = 0x05;
inline constexpr std::uint32_t right_addresses = 0x0A;
inline constexpr std::uint32_t good = 0x3F;
}  // namespace full_debug

namespace apv_error {
inline constexpr std::uint32_t unit_bytes = 3;
inline constexpr std::uint32_t status_bits = 2;
inline constexpr std::uint32_t good = 0x3;
}  // namespace apv_error

/// "cm" is common-mode override, which changes what the firmware subtracts and not the format.
enum class Mode : std::uint8_t {
  invalid = 0x0,
  scope = 0x1,
  virgin_raw = 0x2,
  lite10 = 0x3,
  lite10_cm = 0x4,
  lite8_topbot = 0x5,
  processed_raw = 0x6,
  lite8_topbot_cm = 0x7,
  lite8_cm = 0x8,
  lite8_botbot = 0x9,
  zs = 0xA,
  zs_fake = 0xB,
  lite8 = 0xC,
  lite8_botbot_cm = 0xD,
  spy = 0xE,
  premix = 0xF,
};

/// The sizes of a channel's header: its length, then a packet code, then two medians.
inline constexpr std::uint32_t lite_header_bytes = 2;
inline constexpr std::uint32_t raw_header_bytes = 3;
inline constexpr std::uint32_t zs_header_bytes = 7;
inline constexpr std::uint32_t packet_code_offset = 2;
inline constexpr std::uint32_t medians_offset = 3;
/// A group's first strip and count.
inline constexpr std::uint32_t group_header_bytes = 2;
/// ADC values, pedestals and medians have 10 bits.
inline constexpr std::uint32_t adc_mask = 0x3FF;

namespace packet_code {
inline constexpr std::uint8_t scope = 0xE1;
inline constexpr std::uint8_t processed_raw = 0xF2;
inline constexpr std::uint8_t virgin16 = 0xE6;
inline constexpr std::uint8_t virgin10 = 0x86;
inline constexpr std::uint8_t virgin8_botbot = 0xC6;
inline constexpr std::uint8_t virgin8_topbot = 0xA6;
inline constexpr std::uint8_t zs8 = 0xEA;
inline constexpr std::uint8_t zs10 = 0x8A;
inline constexpr std::uint8_t zs8_botbot = 0xCA;
inline constexpr std::uint8_t zs8_topbot = 0xAA;
}  // namespace packet_code

/// How values are stored. The number of an 8-bit packing is the left shift that restores its value.
enum class Packing : std::uint8_t { bits8 = 0, bits8_topbot = 1, bits8_botbot = 2, bits10 = 3, bits16 = 4 };

STRIPUNPACK_HD constexpr std::uint32_t bits_of(Packing packing) {
  if (packing == Packing::bits16) return 16;
  return packing == Packing::bits10 ? 10 : 8;
}

/// Which of a virgin-raw channel's values belongs to `strip`: the APVs alternate, and each permutes its strips.
STRIPUNPACK_HD constexpr std::uint32_t readout_position(std::uint32_t strip) {
  return (2 * ((16 * (strip % 8)) + (4 * (strip / 8 % 4)) + (strip % strips_per_apv / 32))) + (strip / strips_per_apv);
}

inline constexpr std::uint32_t crc_polynomial = 0x8005;
inline constexpr std::uint32_t crc_start = 0xFFFF;

}  // namespace stripunpack::fed
