#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <utility>

#include "dataformats/tracker.hpp"
#include "plugins/monitor/quantities.hpp"

namespace stripunpack::monitor {

/// A run and an event number. Unlike an index in the input, they do not depend on how a job was split.
using RunAndEvent = std::pair<std::uint32_t, Count>;

// In the next five types, `+=` merges two values, and `fields()` gives their columns in the JSON file.

/// How many events had a fault, or were read at all, and the first and last of them.
struct Occurrences {
  Count count = 0;
  RunAndEvent first{std::numeric_limits<std::uint32_t>::max(), std::numeric_limits<Count>::max()};
  RunAndEvent last;

  Occurrences& operator+=(const Occurrences& other);
  auto fields() { return std::tie(count, first.first, first.second, last.first, last.second); }
};

struct FedSizes {
  Count events = 0;
  Count bytes = 0;
  Count largest = 0;

  FedSizes& operator+=(const FedSizes& other);
  auto fields() { return std::tie(events, bytes, largest); }
};

/// Sums over a number of events. `Quantities` is `PerChannel` or `PerEvent`.
template <class Quantities>
struct Sums {
  Count events = 0;
  std::array<Count, Quantities::size> of{};

  Sums& operator+=(const Sums& other) {
    events += other.events;
    for (std::size_t i = 0; i < of.size(); ++i) of[i] += other.of[i];
    return *this;
  }
  auto fields() {
    return std::apply([this](auto&... sums) { return std::tie(events, sums...); }, of);
  }
};

struct LumiSums {
  Count first_event = std::numeric_limits<Count>::max();
  Count last_event = 0;
  Sums<PerEvent> sums;

  LumiSums& operator+=(const LumiSums& other);
  auto fields() { return std::tuple_cat(std::tie(first_event, last_event), sums.fields()); }
};

/// The digis on each strip of a channel, in the `events` in which that delivered zero-suppressed data.
struct StripCounts {
  Count events = 0;
  std::array<Count, strips_per_channel> digis{};

  StripCounts& operator+=(const StripCounts& other);
  auto fields() { return std::tie(events, digis); }
};

/// FED, channel, detid and pair, so a channel that is cabled anew between runs has two.
using ChannelKey = std::tuple<std::uint16_t, std::uint8_t, std::uint32_t, std::uint8_t>;

/// Sums against run and event number. Events share a bin if those numbers differ only in their lowest `shift` bits.
/// `shift` is the smallest that leaves at most `most_bins` bins, so the bins do not depend on the order of the events.
struct Trend {
  static constexpr std::size_t most_bins = 200;
  /// Beyond the 64 bits of the event number, whole runs share a bin.
  static constexpr std::uint32_t most_shift = 95;

  std::uint32_t shift = 0;
  std::map<RunAndEvent, Sums<PerEvent>> bins;  ///< by the lowest run and event number that the bin can hold

  void add(RunAndEvent event, const Sums<PerEvent>& sums);
  Trend& operator+=(const Trend& other);
};

/// Everything that a monitor has counted, on the host. docs/monitoring.md describes the tables.
struct MonitorResult {
  bool is_complete = true;
  bool is_cabled = false;
  bool is_clustered = false;
  std::set<std::string> conditions;  ///< the files that the conditions came from
  Occurrences events;
  Count triggers_compared = 0;  ///< in how many events; results of version 1 have none

  /// By FED.
  std::map<std::tuple<std::uint16_t>, FedSizes> feds;
  /// By FED and reason.
  std::map<std::tuple<std::uint16_t, std::string>, Occurrences> fed_faults;
  /// By FED, channel and reason.
  std::map<std::tuple<std::uint16_t, std::uint8_t, std::string>, Occurrences> channel_faults;
  std::map<ChannelKey, Sums<PerChannel>> channels;
  std::map<ChannelKey, StripCounts> strips;
  /// The APVs whose baseline was restored.
  std::map<ChannelKey, Count> restored;
  /// By detid.
  std::map<std::tuple<std::uint32_t>, Count> clusters;
  /// By quantity, layer and lower edge.
  std::map<std::tuple<std::string, std::string, std::uint32_t>, Count> histograms;
  Trend trend;
  /// By run and lumi section, for the events that have those.
  std::map<std::tuple<std::uint32_t, std::uint32_t>, LumiSums> lumis;

  /// Merges exactly, in any order and grouping. Throws a `ConfigError` if only one of the two has cabling, or clusters.
  MonitorResult& operator+=(const MonitorResult& other);
};

inline constexpr std::array<std::pair<const char*, Axis>, 4> layer_axes{{{"charge", charge_axis()},
                                                                         {"width", width_axis()},
                                                                         {"signal_to_noise", signal_to_noise_axis()},
                                                                         {"median", median_axis()}}};
inline constexpr const char* fed_size_name = "fed_size";
/// The reasons among the `fed_faults` for the fields of a `Stamp`. They drop nothing.
inline constexpr std::array<std::string_view, 2> mismatch_reasons{"other_trigger", "other_crossing"};

}  // namespace stripunpack::monitor
