#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string_view>
#include <utility>

#include "dataformats/reason.hpp"
#include "plugins/monitor/result.hpp"

namespace stripunpack::monitor {

inline bool is_mismatch(std::string_view reason) { return std::ranges::count(mismatch_reasons, reason) != 0; }

inline bool drops_data(std::string_view reason) {
  return reason != name_of(Reason::zero_packet_code) && reason != name_of(Reason::unknown_mode_as_scope) &&
         !is_mismatch(reason);
}

/// In how many events each FED and each channel was dropped, for any reason, and each FED was out of step.
struct Drops {
  std::map<std::uint16_t, Count> of_feds;
  std::map<std::pair<std::uint16_t, std::uint8_t>, Count> of_channels;
  std::map<std::uint16_t, Count> out_of_step;  ///< at least so many

  explicit Drops(const MonitorResult& result) {
    for (const auto& [key, fault] : result.fed_faults) {
      const auto& [fed, reason] = key;
      if (drops_data(reason)) of_feds[fed] += fault.count;
      if (is_mismatch(reason)) out_of_step[fed] = std::max(out_of_step[fed], fault.count);
    }
    for (const auto& [key, fault] : result.channel_faults) {
      if (const auto& [fed, channel, reason] = key; drops_data(reason)) of_channels[{fed, channel}] += fault.count;
    }
  }

  std::size_t places() const { return of_feds.size() + of_channels.size(); }
};

}  // namespace stripunpack::monitor
