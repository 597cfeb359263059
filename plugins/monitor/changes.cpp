#include "plugins/monitor/changes.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>

#include "plugins/monitor/drops.hpp"
#include "plugins/monitor/phrases.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {
namespace {

/// How often something happened, in how many events in which it could.
struct Rate {
  Count count = 0;
  Count chances = 0;
};

/// Whether `other` would have shown a fault that comes at the rate of `fault`, and has less than half of that.
bool rules_out(Rate other, Rate fault) {
  constexpr double least_due = 3;
  if (other.chances == 0 || fault.chances == 0) return false;
  const auto chances = static_cast<double>(other.chances);
  const double due = static_cast<double>(fault.count) / static_cast<double>(fault.chances) * chances;
  return due >= std::min(least_due, chances / 2) && static_cast<double>(other.count) < due / 2;
}

template <class Map>
Map::mapped_type value_or_zero(const Map& map, const typename Map::key_type& key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

/// One of the two runs.
struct Run {
  const MonitorResult& result;
  const Verdict& verdict;
  Drops drops{result};

  /// Those of the rows of one channel, or of a whole FED.
  Sums<PerChannel> sums_of(const Site& site) const {
    Sums<PerChannel> sums;
    const auto end = result.channels.upper_bound({*site.fed, site.channel.value_or(0xFF), 0xFFFFFFFF, 0xFF});
    for (auto row = result.channels.lower_bound({*site.fed, site.channel.value_or(0), 0, 0}); row != end; ++row)
      sums += row->second;
    return sums;
  }

  Rate fed_drops(const Site& site) const {
    if (sums_of(site).events == 0) return {};
    const Count missing =
        value_or_zero(result.fed_faults, {*site.fed, std::string(name_of(Reason::fed_missing))}).count;
    return {value_or_zero(drops.of_feds, *site.fed), value_or_zero(result.feds, {*site.fed}).events + missing};
  }

  Rate mismatches(const Site& site) const {
    const Rate dropped = fed_drops(site);
    const Count count = value_or_zero(drops.out_of_step, *site.fed);
    if (count == 0 && result.triggers_compared < result.events.count) return {};
    return {count, dropped.chances - std::min(dropped.count, dropped.chances)};
  }

  Rate channel_drops(const Site& site) const {
    const Sums<PerChannel> sums = sums_of(site);
    const Count count = value_or_zero(drops.of_channels, {*site.fed, *site.channel});
    return {count, sums.events - sums.of[PerChannel::missed] + count};
  }

  Rate strip_digis(const Site& site) const {
    const auto found = result.strips.find({*site.fed, *site.channel, *site.detid, *site.strip / strips_per_channel});
    if (found == result.strips.end()) return {};
    return {found->second.digis.at(*site.strip % strips_per_channel), found->second.events};
  }

  Health health_of(const Site& site) const {
    const auto found = std::ranges::lower_bound(verdict.modules, *site.detid, {}, &ModuleHealth::detid);
    return found != verdict.modules.end() && found->detid == *site.detid ? found->health : Health::unknown;
  }
};

/// A kind of problem: where a run has it, and whether the `other` run shows a site to be free of it.
struct Kind {
  std::string_view name;
  std::function<std::set<Site>(const Verdict&)> sites;
  std::function<bool(const Run& other, const Run& faulty, const Site&)> is_free;
};

auto by_rate(Rate (Run::*rate)(const Site&) const) {
  return [rate](const Run& other, const Run& faulty, const Site& site) {
    return rules_out((other.*rate)(site), (faulty.*rate)(site));
  };
}

auto feds_in(std::vector<std::uint16_t> Verdict::* list) {
  return [list](const Verdict& verdict) {
    std::set<Site> sites;
    for (const std::uint16_t fed : verdict.*list) sites.insert({fed});
    return sites;
  };
}

std::set<Site> failing_channels(const Verdict& verdict) {
  std::set<Site> sites;
  for (const auto& [fed, channel] : verdict.failing_channels) sites.insert({fed, channel});
  return sites;
}

auto modules_that_are(Health health) {
  return [health](const Verdict& verdict) {
    std::set<Site> sites;
    for (const ModuleHealth& module : verdict.modules) {
      if (module.health == health) sites.insert({.detid = module.detid});
    }
    return sites;
  };
}

auto strips_that_are(Health health) {
  return [health](const Verdict& verdict) {
    std::set<Site> sites;
    for (const StripHealth& strip : verdict.strips) {
      const auto& [fed, channel, detid, pair] = strip.channel;
      if (strip.health == health) sites.insert({fed, channel, detid, strip.strip});
    }
    return sites;
  };
}

const std::vector<Kind>& kinds() {
  constexpr Count digis_of_a_live_strip = 10;
  const auto is_normal = [](const Run& other, const Run&, const Site& site) {
    return other.health_of(site) == Health::normal;
  };
  const auto is_live = [](const Run& other, const Run&, const Site& site) {
    return other.strip_digis(site).count >= digis_of_a_live_strip;
  };
  static const std::vector<Kind> all{
      {"failing FED", feds_in(&Verdict::failing_feds), by_rate(&Run::fed_drops)},
      {"failing channel", failing_channels, by_rate(&Run::channel_drops)},
      {"out-of-step FED", feds_in(&Verdict::out_of_step_feds), by_rate(&Run::mismatches)},
      {"dead module", modules_that_are(Health::dead), is_normal},
      {"hot module", modules_that_are(Health::hot), is_normal},
      {"dead strip", strips_that_are(Health::dead), is_live},
      {"hot strip", strips_that_are(Health::hot), by_rate(&Run::strip_digis)}};
  return all;
}

Phrases counts_of(Change change, const Changes& changes) {
  std::vector<std::pair<std::size_t, std::string_view>> counts;
  for (const Kind& kind : kinds()) {
    const auto is_counted = [&](const ChangedProblem& one) { return one.change == change && one.problem == kind.name; };
    counts.emplace_back(std::ranges::count_if(changes.problems, is_counted), kind.name);
  }
  return counted_each(counts);
}

std::string name_of(const Site& site) {
  std::string owner = site.fed ? fmt::to_string(*site.fed) : "";
  if (site.channel) owner += fmt::format("/{}", *site.channel);
  if (site.detid.value_or(0) != 0) owner = fmt::to_string(*site.detid);
  return site.strip ? fmt::format("{} of {}", *site.strip, owner) : owner;
}

}  // namespace

std::string_view name_of(Change change) {
  static constexpr auto names = std::to_array<std::string_view>({"new", "recovered", "known", "unclear"});
  return names.at(static_cast<std::size_t>(change));
}

Changes find_changes(const MonitorResult& result, const Verdict& verdict, const MonitorResult& reference,
                     const Verdict& reference_verdict) {
  const Run now{result, verdict};
  const Run before{reference, reference_verdict};
  Changes changes;
  for (const Kind& kind : kinds()) {
    std::set<Site> earlier = kind.sites(reference_verdict);
    for (const Site& site : kind.sites(verdict)) {
      Change change = Change::known;
      if (earlier.erase(site) == 0) change = kind.is_free(before, now, site) ? Change::added : Change::unclear;
      changes.problems.push_back({change, kind.name, site});
    }
    for (const Site& site : earlier) {
      if (kind.is_free(now, before, site)) changes.problems.push_back({Change::recovered, kind.name, site});
    }
  }

  Phrases added = counts_of(Change::added, changes);
  if (verdict.is_silent && !reference_verdict.is_silent) added.insert(added.begin(), "a silent tracker");
  changes.is_alarm = !added.empty();
  changes.headline = added.empty() ? "Nothing is new since the reference."
                                   : fmt::format("New since the reference: {}.", joined(added));
  if (const Phrases recovered = counts_of(Change::recovered, changes); !recovered.empty())
    changes.headline += fmt::format(" Recovered: {}.", joined(recovered));
  if (const Phrases known = counts_of(Change::known, changes); !known.empty())
    changes.notes.push_back(fmt::format("In the reference too: {}.", joined(known)));
  if (const Phrases unclear = counts_of(Change::unclear, changes); !unclear.empty())
    changes.notes.push_back(fmt::format("The reference cannot tell whether these are new: {}.", joined(unclear)));
  return changes;
}

void log_changes(const Changes& changes) {
  (changes.is_alarm ? log::warn : log::info)(changes.headline);
  std::map<std::pair<Change, std::string_view>, Phrases> names;
  for (const ChangedProblem& one : changes.problems) {
    if (one.change == Change::added || one.change == Change::recovered)
      names[{one.change, one.problem}].push_back(name_of(one.site));
  }
  for (const auto& [kind, sites] : names)
    log::info(
        fmt::format("{} {}s: {}.", kind.first == Change::added ? "New" : "Recovered", kind.second, listed(sites)));
  for (const std::string& note : changes.notes) log::info(note);
}

}  // namespace stripunpack::monitor
