#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "dataformats/channel_kind.hpp"
#include "dataformats/fed_layout.hpp"

namespace stripunpack {

/// A way in which a FED can be set to write its channels: a mode, with a packet code where that chooses the packing.
struct Readout {
  std::string_view name;
  fed::Mode mode;
  ChannelKind kind;
  fed::Packing packing;
  std::uint32_t header_bytes;
  std::uint8_t packet_code;
};

inline constexpr auto readouts = [] {
  using enum fed::Packing;
  using fed::Mode;
  namespace code = fed::packet_code;
  const auto lite = [](std::string_view name, Mode mode, fed::Packing packing) {
    return Readout{name, mode, ChannelKind::zero_suppressed, packing, fed::lite_header_bytes, 0};
  };
  const auto full = [](std::string_view name, Mode mode, fed::Packing packing, std::uint8_t packet_code) {
    return Readout{name, mode, ChannelKind::zero_suppressed, packing, fed::zs_header_bytes, packet_code};
  };
  const auto virgin = [](std::string_view name, fed::Packing packing, std::uint8_t packet_code) {
    return Readout{name, Mode::virgin_raw, ChannelKind::virgin_raw, packing, fed::raw_header_bytes, packet_code};
  };
  return std::array{
      lite("lite8", Mode::lite8, bits8),
      lite("lite8_cm", Mode::lite8_cm, bits8),
      lite("lite8_topbot", Mode::lite8_topbot, bits8_topbot),
      lite("lite8_topbot_cm", Mode::lite8_topbot_cm, bits8_topbot),
      lite("lite8_botbot", Mode::lite8_botbot, bits8_botbot),
      lite("lite8_botbot_cm", Mode::lite8_botbot_cm, bits8_botbot),
      lite("lite10", Mode::lite10, bits10),
      lite("lite10_cm", Mode::lite10_cm, bits10),
      full("zs8", Mode::zs, bits8, code::zs8),
      full("zs8_topbot", Mode::zs, bits8_topbot, code::zs8_topbot),
      full("zs8_botbot", Mode::zs, bits8_botbot, code::zs8_botbot),
      full("zs10", Mode::zs, bits10, code::zs10),
      full("zs_fake", Mode::zs_fake, bits8, code::zs8),
      full("premix", Mode::premix, bits16, code::zs8),
      virgin("virgin_raw", bits16, code::virgin16),
      virgin("virgin_raw10", bits10, code::virgin10),
      virgin("virgin_raw8_topbot", bits8_topbot, code::virgin8_topbot),
      virgin("virgin_raw8_botbot", bits8_botbot, code::virgin8_botbot),
      Readout{"processed_raw", Mode::processed_raw, ChannelKind::processed_raw, bits16, fed::raw_header_bytes,
              code::processed_raw},
      Readout{"scope", Mode::scope, ChannelKind::scope, bits16, fed::raw_header_bytes, code::scope},
  };
}();

}  // namespace stripunpack
