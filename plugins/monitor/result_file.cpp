#include "plugins/monitor/result_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "dataformats/tracker.hpp"
#include "support/errors.hpp"
#include "support/input_file.hpp"
#include "support/text.hpp"

namespace stripunpack::monitor {
namespace {

using Json = nlohmann::ordered_json;
using Columns = std::vector<std::string_view>;

constexpr const char* format_name = "stripunpack monitor";

/// Lists the tables of a version, for both reading and writing. A row has the fields of its key, and then those of its
/// value.
template <class SomeResult, class Visit>
void for_each_table(SomeResult& result, int version, Visit visit) {
  visit("feds", result.feds, {"fed", "events", "bytes", "largest"});
  visit("fed_faults", result.fed_faults,
        {"fed", "reason", "count", "first_run", "first_event", "last_run", "last_event"});
  visit("channel_faults", result.channel_faults,
        {"fed", "channel", "reason", "count", "first_run", "first_event", "last_run", "last_event"});
  visit("channels", result.channels,
        {"fed", "channel", "detid", "pair", "events", "missed", "unsuppressed", "digis", "shots", "medians",
         "median_sum"});
  visit("clusters", result.clusters, {"detid", "clusters"});
  visit("histograms", result.histograms, {"quantity", "layer", "from", "count"});
  visit("trend", result.trend.bins,
        {"run", "event", "events", "fed_faults", "channel_faults", "live_channels", "digis", "shots", "clusters",
         "bytes"});
  if (version < 2) return;
  visit("lumis", result.lumis,
        {"run", "lumi", "first_event", "last_event", "events", "fed_faults", "channel_faults", "live_channels", "digis",
         "shots", "clusters", "bytes"});
  visit("strips", result.strips, {"fed", "channel", "detid", "pair", "events", "digis"});
  visit("restored", result.restored, {"fed", "channel", "detid", "pair", "apvs"});
}

/// Calls `visit` with each field of a row.
template <class Key, class Value, class Visit>
void for_each_field(Key& key, Value& value, Visit visit) {
  const auto visit_all = [&](auto&... fields) { (visit(fields), ...); };
  std::apply(visit_all, key);
  if constexpr (std::is_integral_v<Value>) {
    visit(value);
  } else {
    std::apply(visit_all, value.fields());
  }
}

void read_field(const Json& json, std::string_view /*name*/, std::string& field) { json.get_to(field); }

template <std::unsigned_integral T>
void read_field(const Json& json, std::string_view name, T& field) {
  const Count value = json.is_number_unsigned() ? json.get<Count>() : 0;
  if (!json.is_number_unsigned() || value > std::numeric_limits<T>::max() ||
      (name == "fed" && !is_strip_fed(static_cast<std::int64_t>(value))) ||
      (name == "channel" && value >= channels_per_fed) || (name == "trend_shift" && value > Trend::most_shift)) {
    throw std::invalid_argument(
        fmt::format("{} cannot be {}", name, json.is_primitive() ? json.dump() : json.type_name()));
  }
  field = static_cast<T>(value);
}

void read_field(const Json& json, std::string_view name, std::array<Count, strips_per_channel>& counts) {
  if (!json.is_array() || json.size() != counts.size())
    throw std::invalid_argument(fmt::format("the {} of a channel's strips are no list of {}", name, counts.size()));
  for (std::size_t i = 0; i < counts.size(); ++i) read_field(json[i], name, counts.at(i));
}

void read_event_id(const Json& json, RunAndEvent& event) {
  read_field(json.at("run"), "run", event.first);
  read_field(json.at("event"), "event", event.second);
}

Json write_event_id(RunAndEvent event) { return {{"run", event.first}, {"event", event.second}}; }

template <class Table>
void read_table(const Json& json, const char* name, Table& table, const Columns& columns) {
  if (json.at("columns") != Json(columns)) throw std::invalid_argument(fmt::format("{} has other columns", name));
  for (const Json& row : json.at("rows")) {
    if (row.size() != columns.size()) {
      throw std::invalid_argument(fmt::format("a row of {} has {} values, not {}", name, row.size(), columns.size()));
    }
    typename Table::key_type key;
    typename Table::mapped_type value{};
    for_each_field(key, value, [&, i = std::size_t{0}](auto& field) mutable {
      read_field(row.at(i), columns[i], field);
      ++i;
    });
    table[key] += value;
  }
}

MonitorResult from_json(const Json& json, int version) {
  MonitorResult result{.is_complete = json.at("complete"),
                       .is_cabled = json.at("cabled"),
                       .is_clustered = json.at("clustered"),
                       .conditions = json.at("conditions")};
  read_field(json.at("events"), "events", result.events.count);
  if (result.events.count != 0) {
    read_event_id(json.at("first"), result.events.first);
    read_event_id(json.at("last"), result.events.last);
  }
  read_field(json.at("trend_shift"), "trend_shift", result.trend.shift);
  if (version >= 2) read_field(json.at("triggers_compared"), "triggers_compared", result.triggers_compared);
  for_each_table(result, version, [&](const char* name, auto& table, const Columns& columns) {
    read_table(json.at(name), name, table, columns);
  });
  return result;
}

Json write_table(const Columns& columns, Json rows) { return {{"columns", columns}, {"rows", std::move(rows)}}; }

Json write_verdict(const Verdict& verdict) {
  Json modules = Json::array();
  for (const ModuleHealth& module : verdict.modules)
    modules.push_back(Json::array({module.detid, name_of(module.health), std::round(10 * module.expected) / 10}));
  Json strips = Json::array();
  for (const StripHealth& strip : verdict.strips) {
    const auto& [fed, channel, detid, pair] = strip.channel;
    strips.push_back(
        Json::array({fed, channel, detid, strip.strip, name_of(strip.health), strip.digis, strip.expected}));
  }
  return {{"alarm", verdict.is_alarm},
          {"silent", verdict.is_silent},
          {"headline", verdict.headline},
          {"loss", verdict.loss},
          {"outages", verdict.outages},
          {"notes", verdict.notes},
          {"failing_feds", verdict.failing_feds},
          {"failing_channels", verdict.failing_channels},
          {"out_of_step_feds", verdict.out_of_step_feds},
          {"modules", write_table({"detid", "state", "expected_digis"}, std::move(modules))},
          {"strips",
           write_table({"fed", "channel", "detid", "strip", "state", "digis", "expected_digis"}, std::move(strips))}};
}

Json write_changes(const Changes& changes) {
  const auto or_null = [](const auto& number) { return number ? Json(*number) : Json(); };
  Json rows = Json::array();
  for (const auto& [change, problem, site] : changes.problems) {
    rows.push_back(Json::array({name_of(change), problem, or_null(site.fed), or_null(site.channel), or_null(site.detid),
                                or_null(site.strip)}));
  }
  return {{"alarm", changes.is_alarm},
          {"headline", changes.headline},
          {"notes", changes.notes},
          {"problems", write_table({"change", "problem", "fed", "channel", "detid", "strip"}, std::move(rows))}};
}

MonitorResult read_result(const std::string& path) {
  try {
    const Json json = Json::parse(std::ifstream(InputFile(path).path()));
    if (!json.is_object() || json.value("format", "") != format_name)
      throw FileError(path + ": this is JSON, but not the result of a monitor");
    const int version = json.at("version");
    if (version < 1 || version > result_format_version) {
      throw FileError(fmt::format("{}: this result has version {}, and this program reads versions 1 to {}", path,
                                  version, result_format_version));
    }
    return from_json(json, version);
  } catch (const Json::exception& error) {
    throw FileError(fmt::format("{}: the result is damaged: {}", path, error.what()));
  } catch (const std::invalid_argument& error) {
    throw FileError(fmt::format("{}: the result is damaged: {}", path, error.what()));
  }
}

}  // namespace

std::string to_json(const MonitorResult& result, const Verdict& verdict, const std::optional<Changes>& changes) {
  const bool has_events = result.events.count != 0;
  Json json{{"format", format_name},
            {"version", result_format_version},
            {"complete", result.is_complete},
            {"cabled", result.is_cabled},
            {"clustered", result.is_clustered},
            {"conditions", result.conditions},
            {"events", result.events.count},
            {"first", has_events ? write_event_id(result.events.first) : Json()},
            {"last", has_events ? write_event_id(result.events.last) : Json()},
            {"verdict", write_verdict(verdict)},
            {"triggers_compared", result.triggers_compared},
            {"trend_shift", result.trend.shift}};
  if (changes) json["changes"] = write_changes(*changes);
  const auto describe = [&](const char* name, Axis axis) {
    json["axes"][name] = {{"bins", axis.bins}, {"width", axis.width}};
  };
  for (const auto& [name, axis] : layer_axes) describe(name, axis);
  describe(fed_size_name, fed_size_axis());

  for_each_table(result, result_format_version, [&](const char* name, const auto& table, const Columns& columns) {
    json[name]["columns"] = columns;
    Json& rows = json[name]["rows"] = Json::array();
    for (auto [key, value] : table) {
      Json& row = rows.emplace_back();
      for_each_field(key, value, [&](const auto& field) { row.push_back(field); });
    }
  });
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

bool looks_like_result(const std::string& path) {
  if (lower_case(path).ends_with(".json")) return true;  // even if empty, or it would be read as no events
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;  // peeking at a pipe would consume it
  const InputFile file(path);
  std::string start(std::min<std::uint64_t>(file.size(), 64), ' ');
  file.read(0, {reinterpret_cast<std::uint8_t*>(start.data()), start.size()});
  // Raw events may also start with a brace, but they have a zero among their first bytes.
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string::npos && start[first] == '{' && start.find('\0') == std::string::npos;
}

MonitorResult read_results(std::span<const std::string> paths) {
  MonitorResult result;
  for (const std::string& path : paths) {
    try {
      result += read_result(path);
    } catch (const ConfigError& error) {
      throw ConfigError(fmt::format("{}: {}", path, error.what()));
    }
  }
  return result;
}

}  // namespace stripunpack::monitor
