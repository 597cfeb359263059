#include "dataformats/reason.hpp"

#include <array>

namespace stripunpack {

std::string_view name_of(Reason reason) {
  static constexpr auto names = std::to_array<std::string_view>({"ok",
                                                                 "fed_missing",
                                                                 "empty",
                                                                 "size_not_multiple_of_8",
                                                                 "too_short",
                                                                 "bad_format",
                                                                 "bad_header_type",
                                                                 "spy_mode",
                                                                 "shorter_than_headers",
                                                                 "payload_over_64k",
                                                                 "channel_begins_past_end",
                                                                 "channel_too_short",
                                                                 "channel_ends_past_end",
                                                                 "bad_readout_mode",
                                                                 "fe_overflow",
                                                                 "slink_error",
                                                                 "bad_source_id",
                                                                 "wrong_fed_flag",
                                                                 "bad_marker",
                                                                 "bad_length",
                                                                 "slink_crc_flag",
                                                                 "bad_crc",
                                                                 "payload_length_mismatch",
                                                                 "packet_code_mismatch",
                                                                 "fe_length_mismatch",
                                                                 "fe_absent",
                                                                 "fe_disabled",
                                                                 "fe_address_error",
                                                                 "apv_flag",
                                                                 "unlocked",
                                                                 "out_of_sync",
                                                                 "apv_error",
                                                                 "apv_address_error",
                                                                 "bad_channel_length",
                                                                 "bad_channel_length",
                                                                 "unordered",
                                                                 "overrun",
                                                                 "raw_sample_count",
                                                                 "zero_packet_code",
                                                                 "unknown_mode_as_scope"});
  static_assert(names.size() == reason_count);
  const auto index = static_cast<std::size_t>(reason);
  return index < names.size() ? names[index] : "invalid";
}

}  // namespace stripunpack
