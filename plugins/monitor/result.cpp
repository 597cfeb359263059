#include "plugins/monitor/result.hpp"

#include <algorithm>
#include <functional>

#include "support/errors.hpp"

namespace stripunpack::monitor {
namespace {

RunAndEvent start_of_bin(RunAndEvent event, std::uint32_t shift) {
  constexpr std::uint32_t event_bits = 64;
  if (shift < event_bits) return {event.first, event.second >> shift << shift};
  return {event.first >> (shift - event_bits) << (shift - event_bits), 0};
}

void widen(Trend& trend, std::uint32_t shift) {
  trend.shift = shift;
  for (const auto& [start, sums] : std::exchange(trend.bins, {})) trend.bins[start_of_bin(start, shift)] += sums;
}

template <class Table>
void merge(Table& table, const Table& other) {
  for (const auto& [key, value] : other) table[key] += value;
}

}  // namespace

Occurrences& Occurrences::operator+=(const Occurrences& other) {
  return *this = {count + other.count, std::min(first, other.first), std::max(last, other.last)};
}

FedSizes& FedSizes::operator+=(const FedSizes& other) {
  return *this = {events + other.events, bytes + other.bytes, std::max(largest, other.largest)};
}

LumiSums& LumiSums::operator+=(const LumiSums& other) {
  return *this = {std::min(first_event, other.first_event), std::max(last_event, other.last_event), sums += other.sums};
}

StripCounts& StripCounts::operator+=(const StripCounts& other) {
  events += other.events;
  std::ranges::transform(digis, other.digis, digis.begin(), std::plus());
  return *this;
}

void Trend::add(RunAndEvent event, const Sums<PerEvent>& sums) {
  bins[start_of_bin(event, shift)] += sums;
  while (bins.size() > most_bins) widen(*this, shift + 1);
}

Trend& Trend::operator+=(const Trend& other) {
  widen(*this, std::max(shift, other.shift));
  for (const auto& [start, sums] : other.bins) add(start, sums);
  return *this;
}

MonitorResult& MonitorResult::operator+=(const MonitorResult& other) {
  is_complete = is_complete && other.is_complete;
  if (other.events.count == 0) return *this;
  if (events.count != 0 && is_cabled != other.is_cabled)
    throw ConfigError("results with and without cabling cannot be merged");
  if (events.count != 0 && is_clustered != other.is_clustered)
    throw ConfigError("results with and without clusters cannot be merged");
  is_cabled = other.is_cabled;
  is_clustered = other.is_clustered;
  conditions.insert(other.conditions.begin(), other.conditions.end());
  events += other.events;
  triggers_compared += other.triggers_compared;
  merge(feds, other.feds);
  merge(fed_faults, other.fed_faults);
  merge(channel_faults, other.channel_faults);
  merge(channels, other.channels);
  merge(strips, other.strips);
  merge(lumis, other.lumis);
  merge(restored, other.restored);
  merge(clusters, other.clusters);
  merge(histograms, other.histograms);
  trend += other.trend;
  return *this;
}

}  // namespace stripunpack::monitor
