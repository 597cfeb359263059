#pragma once

#include <cstdint>

#include "plugins/unpack/rules/fed_buffer.hpp"
#include "plugins/unpack/rules/mode_rule.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// A channel in its FED's buffer, with its header.
struct alignas(8) ChannelExtent {
  std::uint32_t position;
  std::uint32_t length;
};

/// How a walk along channel lengths has ended. `end` is the position after the padding.
struct Walk {
  Reason fault;
  std::uint32_t end;
};

/// Follows the 12 channel lengths of a unit that begins at `position`, and notes each channel in `extents`.
STRIPUNPACK_HD Walk walk_unit(const FedBuffer& fed, std::uint32_t minimum_length, std::uint32_t position,
                              ChannelExtent* extents) {
  for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
    // A channel that ends past the payload shows here, one step later, which saves a test in each step.
    if (position + 2 > fed.payload_end()) {
      return {position > fed.payload_end() ? Reason::channel_ends_past_end : Reason::channel_begins_past_end, 0};
    }
    const std::uint32_t length = fed.pair_at(position);
    if (length < minimum_length) return {Reason::channel_too_short, 0};
    extents[place] = {position, length};
    position += length;
  }
  if (position > fed.payload_end()) return {Reason::channel_ends_past_end, 0};
  return {Reason::ok, round_up(position, fed::word_bytes)};
}

/// Walks the `units` that are in the payload, one after another. This is what defines the result.
STRIPUNPACK_HD Walk walk_units(const FedBuffer& fed, std::uint32_t minimum_length, std::uint32_t units,
                               ChannelExtent* extents) {
  Walk walk{Reason::ok, fed.payload_begin()};
  for (std::uint32_t unit = 0; unit < units_per_fed && walk.fault == Reason::ok; ++unit) {
    if ((units >> unit & 1U) != 0) walk = walk_unit(fed, minimum_length, walk.end, &extents[unit * channels_per_unit]);
  }
  return walk;
}

/// The checks of the DAQ header, tracker header and trailer, all but the CRC.
STRIPUNPACK_HD Reason check_frame(const FedBuffer& fed, const UnpackConfig& config) {
  namespace daq = fed::daq_header;
  namespace end = fed::trailer;
  const std::uint64_t header = fed.daq_header();
  const std::uint64_t trailer = fed.trailer();
  if (fed.mode() == fed::Mode::invalid) return Reason::bad_readout_mode;
  if (fed::tracker_header::OverflowMask::of(fed.tracker_header()) != 0) return Reason::fe_overflow;
  if (end::LinkError::of(trailer) != 0) return Reason::slink_error;
  if (!is_strip_fed(daq::SourceId::of(header))) return Reason::bad_source_id;
  if (end::WrongFed::of(trailer) != 0) return Reason::wrong_fed_flag;
  if (daq::Marker::of(header) != daq::marker || end::Marker::of(trailer) != end::marker) return Reason::bad_marker;
  if (end::Words::of(trailer) != fed.words()) return Reason::bad_length;
  return config.checks_crc() && end::LinkCrcError::of(trailer) != 0 ? Reason::slink_crc_flag : Reason::ok;
}

/// A FED whose channels have been found.
struct WalkedFed {
  FedBuffer buffer;
  ModeRule rule;
  std::uint32_t present_units;
  const ChannelExtent* extents;  ///< 96; only those of units in the payload are written

  /// Usable units whose channels all have a good status. Any may be left out; it only saves looking.
  std::uint32_t flawless_units = 0;

  STRIPUNPACK_HD std::uint32_t units_in_payload() const { return present_units & buffer.enabled_units(); }
  /// The units whose channels are judged one by one.
  STRIPUNPACK_HD std::uint32_t usable_units(const UnpackConfig& config) const {
    return units_in_payload() & ~(config.apve_check ? buffer.units_with_address_error() : 0);
  }
  /// 0 for a channel that is too short to have one.
  STRIPUNPACK_HD std::uint32_t packet_code(ChannelExtent channel) const {
    return channel.length > fed::packet_code_offset ? buffer.byte_at(channel.position + fed::packet_code_offset) : 0;
  }
  /// Only for a FED with a unit in its payload.
  STRIPUNPACK_HD std::uint32_t first_packet_code() const {
    return buffer.byte_at(buffer.payload_begin() + fed::packet_code_offset);
  }
};

/// The full checks of one unit. Of the units' faults, the one that `Reason` lists first counts.
STRIPUNPACK_HD Reason check_unit_fully(const WalkedFed& fed, std::uint32_t unit) {
  const std::uint32_t checked_units = fed.present_units & ~fed.buffer.units_with_address_error();
  if ((checked_units >> unit & 1U) == 0) return Reason::ok;
  std::uint32_t length = 0;
  if ((fed.units_in_payload() >> unit & 1U) != 0) {
    const std::uint32_t expected =
        fed.rule.expected_code == ModeRule::like_first ? fed.first_packet_code() : fed.rule.expected_code;
    // CMSSW steps one channel too far for each unit in a row that it has left out.
    std::uint32_t hidden = 0;
    while (hidden < unit && (checked_units >> (unit - 1 - hidden) & 1U) == 0) ++hidden;
    for (std::uint32_t place = 0; place < channels_per_unit; ++place) {
      const ChannelExtent channel = fed.extents[(unit * channels_per_unit) + place];
      length += channel.length;
      const bool is_checked = expected != 0 && place >= hidden && fed.buffer.status_bits(unit, place) == Reason::ok;
      if (is_checked && fed.packet_code(channel) != expected) return Reason::packet_code_mismatch;
    }
  }
  const bool agrees = !fed.buffer.has_full_debug_header() || length == fed.buffer.stated_length(unit);
  return agrees ? Reason::ok : Reason::fe_length_mismatch;
}

}  // namespace stripunpack
