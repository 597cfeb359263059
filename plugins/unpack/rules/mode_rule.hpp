#pragma once

#include <cstdint>
#include <initializer_list>

#include "dataformats/channel_kind.hpp"
#include "dataformats/fed_layout.hpp"

namespace stripunpack {

/// What a packet code decides.
enum class CodeUse : std::uint8_t {
  ignored,
  own_zs,         ///< each channel's code gives its packing
  taken_as_zero,  ///< ignored, with the warning for a code of 0
  virgin,         ///< the first channel's code gives the packing; for the cluster reader each channel's own
  legacy_virgin,  ///< ignored by the digi reader only
};

/// How the channels of a readout mode are read.
struct alignas(8) ModeRule {
  /// The full checks expect the code of the first channel.
  static constexpr std::uint8_t like_first = 0xFF;

  ChannelKind kind = ChannelKind::scope;
  fed::Packing packing = fed::Packing::bits16;
  std::uint8_t header_bytes = fed::raw_header_bytes;
  CodeUse code_use = CodeUse::ignored;
  std::uint8_t expected_code = 0;  ///< 0: any
  bool has_medians = false;
  bool is_unknown = false;  ///< read as scope data, with a warning
  std::uint8_t minimum_length = 0;

  /// Nearly all channels are *plain*: whole 8-bit groups, in order, that end with the channel and need no warning. Both
  /// fast back ends have a short cut for those, and leave every other channel to `check_channel`.
  STRIPUNPACK_HD bool allows_plain() const {
    return kind == ChannelKind::zero_suppressed && packing < fed::Packing::bits10 && code_use != CodeUse::taken_as_zero;
  }
};

/// The rules of all 16 modes. The host works them out, and kernels look them up.
struct ModeRules {
  ModeRule of_mode[16];

  STRIPUNPACK_HD ModeRule operator[](fed::Mode mode) const { return of_mode[static_cast<unsigned>(mode)]; }
};

constexpr ModeRules mode_rules(bool legacy) {
  using enum fed::Mode;
  using enum fed::Packing;
  constexpr auto zero_suppressed = ChannelKind::zero_suppressed;
  namespace code = fed::packet_code;
  constexpr auto raw_header = fed::raw_header_bytes;
  constexpr auto zs_header = fed::zs_header_bytes;

  ModeRules rules{};
  const auto rule = [&](fed::Mode mode) -> ModeRule& { return rules.of_mode[static_cast<unsigned>(mode)]; };
  const auto lite = [](fed::Packing packing) { return ModeRule{zero_suppressed, packing, fed::lite_header_bytes}; };
  if (legacy) {
    for (ModeRule& any : rules.of_mode) any.is_unknown = true;
    rule(virgin_raw) = {ChannelKind::virgin_raw, bits16, raw_header, CodeUse::legacy_virgin, code::virgin16};
    rule(zs) = {zero_suppressed, bits8, zs_header, CodeUse::ignored, code::zs8, true};
  } else {
    rule(virgin_raw) = {ChannelKind::virgin_raw, bits16, raw_header, CodeUse::virgin, ModeRule::like_first};
    rule(zs) = {zero_suppressed, bits8, zs_header, CodeUse::own_zs, ModeRule::like_first, true};
    rule(zs_fake) = {zero_suppressed, bits8, zs_header, CodeUse::taken_as_zero};
    rule(premix) = {zero_suppressed, bits16, zs_header};
    rule(lite10) = rule(lite10_cm) = lite(bits10);
    rule(lite8_topbot) = rule(lite8_topbot_cm) = lite(bits8_topbot);
    rule(lite8_cm) = lite(bits8);
    rule(lite8_botbot) = lite(bits8_botbot);
  }
  rule(scope) = {.expected_code = code::scope, .is_unknown = legacy};
  rule(processed_raw) = {.kind = ChannelKind::processed_raw, .expected_code = code::processed_raw};
  rule(lite8) = lite(bits8);
  rule(lite8_botbot_cm) = lite(bits8_botbot);
  if (legacy) {  // the lowest bit marked fake data
    rule(lite10) = rule(virgin_raw);
    rule(lite8_topbot_cm) = rule(processed_raw);
    rule(zs_fake) = rule(zs);
  }

  // The shortest channel is the same in both numberings.
  for (ModeRule& any : rules.of_mode) any.minimum_length = fed::lite_header_bytes;
  for (const fed::Mode mode : {invalid, scope, virgin_raw, processed_raw}) {
    rule(mode).minimum_length = raw_header;
  }
  rule(zs).minimum_length = rule(zs_fake).minimum_length = zs_header;
  return rules;
}

}  // namespace stripunpack
