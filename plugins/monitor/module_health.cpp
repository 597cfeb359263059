#include "plugins/monitor/module_health.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "dataformats/tracker.hpp"
#include "plugins/monitor/layers.hpp"

namespace stripunpack::monitor {
namespace {

constexpr double dead_share = 0.05;
constexpr double hot_factor = 5;
constexpr double hot_excess = 800;

/// The modules of one barrel layer, or of one ring of a wheel.
using Peers = std::vector<ModuleHealth*>;
using PeersByPlace = std::map<std::pair<std::uint32_t, std::uint32_t>, Peers>;  ///< by layer and ring

double deliveries_of(const Sums<PerChannel>& channel) {
  const auto count = [&](PerChannel::Index quantity) { return static_cast<double>(channel.of[quantity]); };
  return static_cast<double>(channel.events) - count(PerChannel::missed) - count(PerChannel::unsuppressed);
}

std::vector<ModuleHealth> delivering_modules(const MonitorResult& result) {
  std::map<std::uint32_t, ModuleHealth> by_detid;
  for (const auto& [key, sums] : result.channels) {
    if (deliveries_of(sums) <= 0) continue;
    const auto& [fed, channel, detid, pair] = key;
    ModuleHealth& module = by_detid.try_emplace(detid, ModuleHealth{.detid = detid}).first->second;
    module.deliveries += deliveries_of(sums);
    module.digis += static_cast<double>(sums.of[PerChannel::digis]);
  }
  std::vector<ModuleHealth> modules;
  modules.reserve(by_detid.size());
  for (const auto& [detid, module] : by_detid) modules.push_back(module);
  return modules;
}

/// The lower of the two middle values, if their number is even.
double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>((values.size() - 1) / 2);
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// The median rate of the modules that work. Those with no digis, or only stray ones, are left out, so that an outage
/// does not lower the rate against which it is measured.
double tracker_rate(const std::vector<ModuleHealth>& modules) {
  constexpr std::size_t busiest_part = 20;  // up to one module in 20 may be hot without making the others look stray
  constexpr double never_stray = 0.001 * strips_per_channel;  // an occupancy of 0.1%

  std::vector<double> rates;
  for (const ModuleHealth& module : modules) {
    if (module.digis > 0) rates.push_back(module.rate());
  }
  if (rates.empty()) return 0;
  std::ranges::sort(rates, std::greater());
  const double busy = rates[std::min(std::max(least_peers, modules.size() / busiest_part), rates.size() - 1)];
  std::erase_if(rates, [stray = std::min(dead_share * busy, never_stray)](double rate) { return rate < stray; });
  return median(std::move(rates));
}

/// The median rate of the peers that work, or the tracker's rate if too few do.
double usual_rate(const Peers& peers, double tracker) {
  std::vector<double> rates;
  for (const ModuleHealth* module : peers) {
    if (module->rate() > tracker * dead_share && module->rate() < tracker / dead_share) rates.push_back(module->rate());
  }
  return rates.size() < least_peers ? tracker : median(std::move(rates));
}

double share_with_digis(const Peers& peers) {
  const auto count = std::ranges::count_if(peers, [](const ModuleHealth* module) { return module->digis > 0; });
  return static_cast<double>(count) / static_cast<double>(peers.size());
}

/// The median over the layers and rings with digis. Unlike a rate, it also holds in a file so short that most modules
/// have none.
double usual_share_with_digis(const PeersByPlace& by_place) {
  std::vector<double> shares;
  for (const auto& [place, peers] : by_place) {
    if (const double share = share_with_digis(peers); share > 0) shares.push_back(share);
  }
  return shares.empty() ? 0 : median(std::move(shares));
}

bool is_quiet(const ModuleHealth* module) { return module->digis <= dead_share * module->expected; }

/// How many expected digis rule out that a module is quiet by chance. Far fewer do when its peers are quiet too.
double least_expected(const Peers& peers, double usual_share) {
  constexpr double least_modules_due = 60;
  constexpr double most_share_of_due = 0.01;
  constexpr double in_outage = 15;
  constexpr std::size_t least_quiet_in_outage = 16;

  const double modules_due = usual_share * static_cast<double>(peers.size());
  if (modules_due >= least_modules_due && share_with_digis(peers) <= most_share_of_due * usual_share) return 0;
  const auto quiet = static_cast<std::size_t>(std::ranges::count_if(peers, is_quiet));
  return quiet >= least_quiet_in_outage && 4 * quiet >= 3 * peers.size() ? in_outage : least_expected_digis;
}

void judge_peers(const Peers& peers, double rate, double usual_share) {
  for (ModuleHealth* module : peers) module->expected = rate * module->deliveries;
  const double enough = least_expected(peers, usual_share);
  for (ModuleHealth* module : peers) {
    if (module->digis >= std::max(hot_factor * module->expected, module->expected + hot_excess)) {
      module->health = Health::hot;
    } else if (module->expected >= enough) {
      module->health = is_quiet(module) ? Health::dead : Health::normal;
    }
  }
}

}  // namespace

std::string_view name_of(Health health) {
  static constexpr auto names = std::to_array<std::string_view>({"unknown", "normal", "dead", "hot", "silent"});
  return names.at(static_cast<std::size_t>(health));
}

bool is_tracker_silent(const MonitorResult& result) {
  constexpr double least_deliveries = 100;
  constexpr std::size_t channels_for_one_with_digis = 1000;

  double deliveries = 0;
  std::size_t channels = 0;
  std::size_t with_digis = 0;
  for (const auto& [key, sums] : result.channels) {
    if (deliveries_of(sums) <= 0) continue;
    deliveries += deliveries_of(sums);
    ++channels;
    if (sums.of[PerChannel::digis] != 0) ++with_digis;
  }
  return deliveries >= least_deliveries && with_digis <= channels / channels_for_one_with_digis;
}

std::vector<ModuleHealth> judge_modules(const MonitorResult& result) {
  if (!result.is_cabled) return {};
  std::vector<ModuleHealth> modules = delivering_modules(result);
  PeersByPlace by_place;
  for (ModuleHealth& module : modules) {
    if (layer_of(module.detid) == no_layer) continue;
    by_place[{layer_of(module.detid), ring_of(module.detid)}].push_back(&module);
  }
  std::erase_if(by_place, [](const auto& entry) { return entry.second.size() < least_peers; });

  const bool is_silent = is_tracker_silent(result);
  const double tracker = is_silent ? 0 : tracker_rate(modules);
  const double usual_share = is_silent ? 0 : usual_share_with_digis(by_place);
  for (const auto& [place, peers] : by_place) judge_peers(peers, usual_rate(peers, tracker), usual_share);
  for (ModuleHealth& module : modules) {
    if (is_silent && module.digis == 0) module.health = Health::silent;
  }
  return modules;
}

}  // namespace stripunpack::monitor
