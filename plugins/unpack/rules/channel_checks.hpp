#pragma once

#include <algorithm>
#include <cstdint>

#include "dataformats/channel_locs.hpp"
#include "dataformats/medians.hpp"
#include "plugins/unpack/rules/fed_checks.hpp"
#include "plugins/unpack/rules/values.hpp"

namespace stripunpack {

/// The values of a channel that may be used: how many, and up to which position.
struct Measured {
  Reason reason = Reason::ok;
  std::uint32_t digis = 0;
  std::uint32_t end = 0;
};

/// Walks the group headers between two positions, without touching a value. An `unordered` channel has the groups
/// before the fault measured.
///
/// Only the last group in order can be cut short or reach past strip 255, since any group after such a one is missing
/// or unordered. So the loop tests the order alone, and the rest is looked at once.
template <std::uint32_t Bits>
STRIPUNPACK_HD Measured measure_groups(const FedBuffer& fed, std::uint32_t position, std::uint32_t end) {
  std::uint32_t digis = 0;
  std::uint32_t count = 0;
  std::uint32_t next_strip = 0;
  const std::uint32_t last_header = end - fed::group_header_bytes;
  while (position < last_header) {
    const std::uint32_t first = fed.byte_at(position);
    const std::uint32_t count_byte = fed.byte_at(position + 1);
    if (first < next_strip) break;
    count = group_size(count_byte);
    next_strip = first + count;
    digis += count;
    position += fed::group_header_bytes + divide_up(count * Bits, 8U);
  }

  if (position > end) {
    const std::uint32_t bytes_left = divide_up(count * Bits, 8U) - (position - end);
    if ((Bits == 10 && bytes_left < 2) || (Bits == 16 && bytes_left % 2 == 1)) return {Reason::overrun};
    const std::uint32_t missing = count - (bytes_left * 8 / Bits);
    digis -= missing;
    next_strip -= missing;
    position = end;
  }
  if (next_strip > strips_per_channel) return {Reason::overrun};
  if (position == last_header && count * Bits % 8 != 0) {  // after a partly used byte, 2 bytes count as a header
    return fed.byte_at(position) < next_strip ? Measured{Reason::unordered, digis, position}
                                              : Measured{Reason::overrun};
  }
  return {position < last_header ? Reason::unordered : Reason::ok, digis, position};
}

STRIPUNPACK_HD Measured measure_suppressed(const FedBuffer& fed, ChannelExtent channel, std::uint32_t header_bytes,
                                           fed::Packing packing) {
  if (channel.length >= fed::channel_length_limit) return {Reason::bad_channel_length};
  const std::uint32_t end = channel.position + channel.length;
  const std::uint32_t begin = std::min(channel.position + header_bytes, end);
  if (packing < fed::Packing::bits10) return measure_groups<8>(fed, begin, end);
  return packing == fed::Packing::bits10 ? measure_groups<10>(fed, begin, end) : measure_groups<16>(fed, begin, end);
}

STRIPUNPACK_HD Measured measure_raw(ChannelExtent channel, ChannelKind kind, fed::Packing packing) {
  if (packing == fed::Packing::bits16
          ? channel.length % 2 == 0
          : packing == fed::Packing::bits10 && channel.length >= fed::channel_length_limit) {
    return {Reason::bad_raw_channel_length};
  }
  const std::uint32_t values = (channel.length - fed::raw_header_bytes) * 8 / fed::bits_of(packing);
  if (kind != ChannelKind::scope && values != 0 && values != strips_per_channel) return {Reason::raw_sample_count};
  return {Reason::ok, values, channel.position + channel.length};
}

/// What a packet code means. An unknown one leaves 8-bit values.
struct CodeMeaning {
  bool is_known;
  fed::Packing packing;
};

STRIPUNPACK_HD CodeMeaning zs_code(std::uint32_t code) {
  if (code == fed::packet_code::zs8) return {true, fed::Packing::bits8};
  if (code == fed::packet_code::zs10) return {true, fed::Packing::bits10};
  if (code == fed::packet_code::zs8_topbot) return {true, fed::Packing::bits8_topbot};
  if (code == fed::packet_code::zs8_botbot) return {true, fed::Packing::bits8_botbot};
  return {false, fed::Packing::bits8};
}

STRIPUNPACK_HD CodeMeaning virgin_code(std::uint32_t code) {
  if (code == fed::packet_code::virgin16) return {true, fed::Packing::bits16};
  if (code == fed::packet_code::virgin10) return {true, fed::Packing::bits10};
  if (code == fed::packet_code::virgin8_topbot) return {true, fed::Packing::bits8_topbot};
  if (code == fed::packet_code::virgin8_botbot) return {true, fed::Packing::bits8_botbot};
  return {false, fed::Packing::bits8};
}

struct CheckedChannel {
  Reason reason = Reason::ok;
  ChannelPlace place;
};

/// What all channels of a launch are checked with.
struct ChannelPolicy {
  UnpackConfig config;
  /// Samples in time have no place in a module, and none among clusters.
  bool keeps_scope;

  ChannelPolicy(const UnpackConfig& given, const CablingView& cabling)
      : config(given), keeps_scope(given.reader == ReaderKind::digi && !cabling.in_module_order()) {}
};

/// Why the headers say to drop a channel, or `ok`.
STRIPUNPACK_HD Reason channel_status(const WalkedFed& fed, std::uint32_t channel, const UnpackConfig& config) {
  const std::uint32_t unit = channel / channels_per_unit;
  if ((fed.flawless_units >> unit & 1U) != 0) return Reason::ok;
  if ((fed.usable_units(config) >> unit & 1U) != 0) return fed.buffer.status_bits(unit, channel % channels_per_unit);
  if ((fed.present_units >> unit & 1U) == 0) return Reason::fe_absent;
  return (fed.units_in_payload() >> unit & 1U) == 0 ? Reason::fe_disabled : Reason::fe_address_error;
}

/// All decisions about one channel of an accepted FED, whose buffer begins at `fed_offset` in its `RawEvent`.
/// Decoding needs no test of its own afterwards: it reads `place.digis()` values, and they lie within the channel.
STRIPUNPACK_HD CheckedChannel check_channel(const WalkedFed& fed, std::uint32_t fed_offset, std::uint32_t channel,
                                            const ChannelPolicy& policy) {
  if (const Reason status = channel_status(fed, channel, policy.config); status != Reason::ok) return {status, {}};
  const ModeRule& rule = fed.rule;
  const ChannelExtent extent = fed.extents[channel];
  const bool for_clusters = policy.config.reader == ReaderKind::cluster;
  fed::Packing packing = rule.packing;
  Measured measured;
  if (rule.kind == ChannelKind::zero_suppressed) {
    bool warns = rule.code_use == CodeUse::taken_as_zero;
    if (rule.code_use == CodeUse::own_zs) {
      const std::uint32_t code = fed.packet_code(extent);
      packing = zs_code(code).packing;
      warns = code == 0;
    }
    measured = measure_suppressed(fed.buffer, extent, rule.header_bytes, packing);
    if (measured.reason == Reason::unordered && !for_clusters) measured.digis = 0;
    if (measured.reason == Reason::ok && warns) measured.reason = Reason::zero_packet_code;
  } else {
    if (rule.code_use == CodeUse::virgin || (rule.code_use == CodeUse::legacy_virgin && for_clusters)) {
      const CodeMeaning meaning = virgin_code(for_clusters ? fed.packet_code(extent) : fed.first_packet_code());
      if (!meaning.is_known) return {};
      packing = meaning.packing;
    }
    measured = measure_raw(extent, rule.kind, packing);
    if (rule.kind == ChannelKind::scope && !policy.keeps_scope) measured.digis = 0;
  }
  if (measured.digis == 0) return {measured.reason, {}};
  const std::uint32_t begin = extent.position + rule.header_bytes;
  return {measured.reason,
          {fed_offset + begin, measured.end - begin, measured.digis, rule.kind, packing, fed.buffer.flip()}};
}

/// The medians of a channel that `check_channel` has given `reason`.
STRIPUNPACK_HD MedianPair medians_of(const WalkedFed& fed, std::uint32_t channel, Reason reason) {
  if (!fed.rule.has_medians || is_drop(reason)) return {};
  const ChannelExtent extent = fed.extents[channel];
  if (!zs_code(fed.packet_code(extent)).is_known) return {};
  const std::uint32_t position = extent.position + fed::medians_offset;
  return {static_cast<std::uint16_t>(fed.buffer.pair_at(position) & fed::adc_mask),
          static_cast<std::uint16_t>(fed.buffer.pair_at(position + 2) & fed::adc_mask)};
}

}  // namespace stripunpack
