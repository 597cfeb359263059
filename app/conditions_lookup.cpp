#include "app/conditions_lookup.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "plugins/monitor/layers.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

/// Values as text, and "-" for those that the tables lack.
class Lookup {
 public:
  explicit Lookup(const ConditionsTables& tables)
      : tables_(tables),
        row_of_input_(input_count),
        bad_modules_(tables.bad_modules.begin(), tables.bad_modules.end()) {
    for (std::size_t row = 0; row < tables.connections.size(); ++row)
      row_of_input_[input_of(tables.connections[row].fed, tables.connections[row].channel)] = row;
  }

  /// These two give the median of `count` strips.
  std::string noise(const Connection& one, std::uint32_t first, std::uint32_t count) const {
    return tables_.noise.empty() ? "-" : median(tables_.noise, index_of(one, first), count);
  }
  std::string pedestal(const Connection& one, std::uint32_t first, std::uint32_t count) const {
    if (tables_.pedestals.empty() || tables_.pedestals[index_of(one, 0)] == ConditionsTables::no_pedestal) return "-";
    return median(tables_.pedestals, index_of(one, first), count);
  }
  std::string gain(const Connection& one, std::uint32_t strip) const {
    return tables_.gain.empty() ? "-" : fmt::format("{:.4g}", tables_.gain[index_of(one, strip) / strips_per_apv]);
  }

  /// Whether clustering takes it as bad.
  bool is_bad(const Connection& one, std::uint32_t strip) const {
    const std::size_t index = index_of(one, strip);
    return bad_modules_.contains(one.detid) || (!tables_.bad.empty() && tables_.bad[index] != 0) ||
           (!tables_.gain.empty() && !is_usable_gain(tables_.gain[index / strips_per_apv]));
  }

  /// Such as "260,300-303", numbered in the module.
  std::string bad_strips(const Connection& one) const {
    if (bad_modules_.contains(one.detid)) return "module";
    const std::int64_t base = one.pair * strips_per_channel;
    std::vector<std::string> runs;
    for (std::uint32_t strip = 0; strip < strips_per_channel; ++strip) {
      if (!is_bad(one, strip)) continue;
      const std::uint32_t first = strip;
      while (strip + 1 < strips_per_channel && is_bad(one, strip + 1)) ++strip;
      runs.push_back(first == strip ? fmt::to_string(base + first) : fmt::format("{}-{}", base + first, base + strip));
    }
    return runs.empty() ? "-" : fmt::to_string(fmt::join(runs, ","));
  }

 private:
  std::size_t index_of(const Connection& one, std::uint32_t strip) const {
    return (row_of_input_[input_of(one.fed, one.channel)] * strips_per_channel) + strip;
  }

  template <class T>
  static std::string median(const std::vector<T>& all, std::size_t first, std::size_t count) {
    std::vector<T> values(&all[first], &all[first] + count);
    std::ranges::nth_element(values, values.begin() + (std::ssize(values) / 2));
    return fmt::format("{:.4g}", static_cast<double>(values[count / 2]));
  }

  const ConditionsTables& tables_;
  std::vector<std::size_t> row_of_input_;
  std::set<std::int64_t> bad_modules_;
};

}  // namespace

void print_channels(const ConditionsTables& tables, std::span<const Connection> chosen) {
  constexpr std::string_view line = "{:>3} {:>7} {:>10} {:>4}  {:<20} {:>8} {:>6} {:>6} {:>6}  {}\n";
  const Lookup lookup(tables);
  print(fmt::format(line, "fed", "channel", "detid", "pair", "position", "pedestal", "noise", "gain0", "gain1",
                    "bad_strips"));
  for (const Connection& one : chosen) {
    const std::string position = monitor::position_of(one.detid);
    print(fmt::format(line, one.fed, one.channel, one.detid, one.pair, position.empty() ? "-" : position,
                      lookup.pedestal(one, 0, strips_per_channel), lookup.noise(one, 0, strips_per_channel),
                      lookup.gain(one, 0), lookup.gain(one, strips_per_apv), lookup.bad_strips(one)));
  }
}

void print_strips(const ConditionsTables& tables, std::span<const Connection> chosen) {
  constexpr std::string_view line = "{:>3} {:>7} {:>10} {:>5} {:>8} {:>6} {:>6} {:>3}\n";
  const Lookup lookup(tables);
  print(fmt::format(line, "fed", "channel", "detid", "strip", "pedestal", "noise", "gain", "bad"));
  for (const Connection& one : chosen) {
    std::string text;
    for (std::uint32_t strip = 0; strip < strips_per_channel; ++strip) {
      text += fmt::format(line, one.fed, one.channel, one.detid, (one.pair * strips_per_channel) + strip,
                          lookup.pedestal(one, strip, 1), lookup.noise(one, strip, 1), lookup.gain(one, strip),
                          lookup.is_bad(one, strip) ? 1 : 0);
    }
    print(text);
  }
}

}  // namespace stripunpack
