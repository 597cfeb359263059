#include "plugins/monitor/module_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "dataformats/tracker.hpp"
#include "plugins/monitor/drops.hpp"
#include "plugins/monitor/layers.hpp"

namespace stripunpack::monitor {
namespace {

struct Row {
  std::vector<std::string_view> states;
  std::set<std::string> reasons;
  std::vector<std::string> channels;
};

/// Reasons come from saved results, which anyone can edit. A spreadsheet must not take one for a formula.
std::string as_text(const std::string& text) {
  std::string cell = std::isalnum(static_cast<unsigned char>(text[0])) != 0 ? "\"" : "\"'";
  for (const char letter : text) {
    if (letter == '"') cell += '"';
    // A spreadsheet that expects another separator does not heed our quotes.
    const bool ends_cell = letter == ';' || std::iscntrl(static_cast<unsigned char>(letter)) != 0;
    cell += ends_cell ? ' ' : letter;
  }
  return cell + '"';
}

/// By FED and channel, the reasons of those that fail, or whose FED does.
auto reasons_of_failing(const MonitorResult& result, const Verdict& verdict) {
  std::map<std::pair<std::uint16_t, std::uint8_t>, std::set<std::string>> reasons;
  for (const auto& [key, fault] : result.fed_faults) {
    const auto& [fed, reason] = key;
    if (!std::ranges::binary_search(verdict.failing_feds, fed) || is_mismatch(reason)) continue;
    for (std::uint32_t channel = 0; channel < channels_per_fed; ++channel) reasons[{fed, channel}].insert(reason);
  }
  for (const auto& [key, fault] : result.channel_faults) {
    const auto& [fed, channel, reason] = key;
    if (std::ranges::binary_search(verdict.failing_channels, std::pair(fed, channel)))
      reasons[{fed, channel}].insert(reason);
  }
  return reasons;
}

}  // namespace

std::string to_csv(const MonitorResult& result, const Verdict& verdict) {
  const auto failing = reasons_of_failing(result, verdict);
  std::map<std::uint32_t, Row> rows;
  for (const auto& [key, sums] : result.channels) {
    const auto& [fed, channel, detid, pair] = key;
    Row& row = rows[detid];
    row.channels.push_back(fmt::format("{}/{}", fed, channel));
    if (const auto found = failing.find({fed, channel}); found != failing.end()) {
      row.states = {"failing"};
      row.reasons.insert(found->second.begin(), found->second.end());
    }
  }
  for (const ModuleHealth& module : verdict.modules) {
    if (module.health != Health::dead && module.health != Health::hot) continue;
    Row& row = rows[module.detid];
    row.states.push_back(name_of(module.health));
    row.reasons.insert(fmt::format("{:.0f} digis where {:.0f} are expected", module.digis, module.expected));
  }

  std::string text = "detid,state,reason,position,fed_channels\n";
  for (const auto& [detid, row] : rows) {
    if (row.states.empty()) continue;
    text += fmt::format("{},{},{},{},{}\n", detid, fmt::join(row.states, " and "),
                        as_text(fmt::to_string(fmt::join(row.reasons, " and "))), position_of(detid),
                        fmt::join(row.channels, " "));
  }
  return text;
}

}  // namespace stripunpack::monitor
