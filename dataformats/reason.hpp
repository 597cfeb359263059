#pragma once

#include <cstdint>
#include <string_view>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

/// Why a FED or a channel was dropped or warned about. docs/data-format.md explains each.
enum class Reason : std::uint8_t {
  ok,
  // A whole FED is dropped. Listed in the order of the checks.
  fed_missing,
  empty,
  size_not_multiple_of_8,
  too_short,
  bad_format,
  bad_header_type,
  spy_mode,
  shorter_than_headers,
  payload_over_64k,
  channel_begins_past_end,
  channel_too_short,
  channel_ends_past_end,
  bad_readout_mode,
  fe_overflow,
  slink_error,
  bad_source_id,
  wrong_fed_flag,
  bad_marker,
  bad_length,
  slink_crc_flag,
  bad_crc,
  payload_length_mismatch,
  packet_code_mismatch,
  fe_length_mismatch,
  // A channel is dropped.
  fe_absent,
  fe_disabled,
  fe_address_error,
  apv_flag,
  unlocked,
  out_of_sync,
  apv_error,
  apv_address_error,
  bad_channel_length,
  /// Goes by the name `bad_channel_length` too. As in CMSSW, it does not put its module on the list of bad ones.
  bad_raw_channel_length,
  unordered,
  overrun,
  raw_sample_count,
  // Warnings, for a channel and for a FED. The digis are kept.
  zero_packet_code,
  unknown_mode_as_scope,
};

inline constexpr std::uint32_t reason_count = static_cast<std::uint32_t>(Reason::unknown_mode_as_scope) + 1;

STRIPUNPACK_HD constexpr bool is_drop(Reason reason) {
  return reason != Reason::ok && reason < Reason::zero_packet_code;
}

constexpr bool concerns_whole_fed(Reason reason) {
  return reason < Reason::fe_absent || reason == Reason::unknown_mode_as_scope;
}

std::string_view name_of(Reason reason);

// Result files and Python give users a list of names, in which they look up the number of a reason. Two reasons print
// as `bad_channel_length`, and a look-up must find both.

/// The reason whose number is stored for `reason`.
constexpr Reason stored_reason(Reason reason) {
  return reason == Reason::bad_raw_channel_length ? Reason::bad_channel_length : reason;
}

/// Unlike `name_of`, it gives no name twice.
inline std::string_view listed_name(Reason reason) {
  return reason == Reason::bad_raw_channel_length ? "bad_raw_channel_length" : name_of(reason);
}

}  // namespace stripunpack
