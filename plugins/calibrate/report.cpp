#include "plugins/calibrate/report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <span>

#include "dataformats/detid.hpp"
#include "io/pages/page.hpp"

namespace stripunpack::calibration {

/// The files of page/, joined by `stripunpack_page` in CMake.
extern const std::string_view page_template;

namespace {

using Json = nlohmann::json;

constexpr std::size_t most_listed_strips = 100000;
constexpr std::array flaw_names{"", "quiet", "noisy", "saturated"};

/// Short in JSON.
double in_hundredths(double value) { return std::round(100 * value) / 100; }

template <class T>
std::span<const T> of_row(const std::vector<T>& values, std::size_t row) {
  return std::span(values).subspan(row * strips_per_channel, strips_per_channel);
}

bool is_calibrated(const Calibration& calibration, std::size_t row) {
  return calibration.flaws[row * strips_per_channel] != Flaw::too_few_events;
}

template <class T>
Json histogram(const Calibration& calibration, const std::vector<T>& values, double width) {
  constexpr std::size_t bins = 256;
  constexpr std::array parts{"TIB", "TID", "TOB", "TEC"};
  std::map<std::string, std::array<std::uint32_t, bins>> counts;
  for (std::size_t row = 0; row < calibration.events.size(); ++row) {
    if (!is_calibrated(calibration, row)) continue;
    const std::int64_t detid = calibration.tables.connections[row].detid;
    auto& own =
        counts[is_strip_detid(detid) ? parts.at((detid - detid_base(Subdetector::tib)) >> subdetector_shift) : "other"];
    for (const T value : of_row(values, row)) ++own.at(std::min(static_cast<std::size_t>(value / width), bins - 1));
  }
  return {{"width", width}, {"counts", counts}};
}

Json table(std::initializer_list<const char*> columns, Json rows) {
  return {{"columns", std::vector(columns)}, {"rows", std::move(rows)}};
}

}  // namespace

std::string make_report(const Calibration& calibration, const Limits& limits, const std::string& title,
                        const std::string& scope) {
  const ConditionsTables& tables = calibration.tables;
  Json channels = Json::array();
  Json strips = Json::array();
  std::map<std::string, std::size_t> counts;
  for (std::size_t row = 0; row < tables.connections.size(); ++row) {
    const auto [fed, channel, detid, pair] = tables.connections[row];
    Json& own = channels.emplace_back(Json::array({fed, channel, detid, pair, calibration.events[row]}));
    if (!is_calibrated(calibration, row)) continue;
    own.push_back(median_of(of_row(tables.pedestals, row)));
    own.push_back(in_hundredths(median_of(of_row(tables.noise, row))));
    own.push_back(std::ranges::count(of_row(tables.bad, row), 1));
    for (std::size_t strip = 0, i = row * strips_per_channel; strip < strips_per_channel; ++strip, ++i) {
      if (calibration.flaws[i] == Flaw::none) continue;
      const char* flaw = flaw_names.at(static_cast<std::size_t>(calibration.flaws[i]));
      ++counts[flaw];
      if (strips.size() == most_listed_strips) continue;
      strips.push_back(Json::array(
          {row, (pair * strips_per_channel) + strip, flaw, tables.pedestals[i], in_hundredths(tables.noise[i])}));
    }
  }
  const Json result{
      {"title", title},
      {"scope", scope},
      {"limits",
       {{"min_events", limits.min_events}, {"low_noise", limits.low_noise}, {"high_noise", limits.high_noise}}},
      {"counts", counts},
      {"histograms",
       {{"noise", histogram(calibration, tables.noise, 0.1)},
        {"pedestal", histogram(calibration, tables.pedestals, 4)}}},
      {"channels",
       table({"fed", "channel", "detid", "pair", "events", "pedestal", "noise", "bad"}, std::move(channels))},
      {"bad_strips", table({"row", "strip", "flaw", "pedestal", "noise"}, std::move(strips))}};
  return make_page(page_template, {{"%RESULT%", result.dump(-1, ' ', false, Json::error_handler_t::replace)}});
}

}  // namespace stripunpack::calibration
