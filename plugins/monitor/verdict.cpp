#include "plugins/monitor/verdict.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <span>

#include "plugins/monitor/drops.hpp"
#include "plugins/monitor/layers.hpp"
#include "plugins/monitor/phrases.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {
namespace {

/// In a long run nearly everything is dropped now and then, and in a short one a single drop may be chance.
Count least_drops_to_fail(Count events, const Drops& drops) {
  if (events == 1 && drops.places() > 1) return 1;  // nothing can repeat in one event
  return std::clamp<Count>((events + 999) / 1000, 2, 1000);
}

void judge_readout(const MonitorResult& result, const Drops& drops, Verdict& verdict) {
  const Count least = least_drops_to_fail(result.events.count, drops);
  for (const auto& [fed, count] : drops.of_feds) {
    if (count >= least) verdict.failing_feds.push_back(fed);
  }
  for (const auto& [channel, count] : drops.of_channels) {
    if (count >= least) verdict.failing_channels.push_back(channel);
  }
  for (const auto& [fed, count] : drops.out_of_step) verdict.out_of_step_feds.push_back(fed);
  const Phrases rare = counted_each({{drops.of_feds.size() - verdict.failing_feds.size(), "FED"},
                                     {drops.of_channels.size() - verdict.failing_channels.size(), "channel"}});
  if (rare.empty()) return;
  verdict.notes.push_back(fmt::format("Dropped too rarely to count as failing, in fewer than {}: {}.",
                                      counted(least, "event"), listed(rare)));
}

std::size_t modules_that_are(Health health, const Verdict& verdict) {
  return std::ranges::count(verdict.modules, health, &ModuleHealth::health);
}

std::size_t strips_that_are(Health health, const Verdict& verdict) {
  return std::ranges::count(verdict.strips, health, &StripHealth::health);
}

void add_strips(StripFindings findings, Verdict& verdict) {
  verdict.strips = std::move(findings.strips);
  if (findings.apvs == 0) return;
  if (verdict.strips.empty())
    verdict.notes.push_back(fmt::format("No hot or dead strip was found in {}.", counted(findings.apvs, "APV")));
  if (findings.quiet_apvs == 0) return;
  verdict.notes.push_back(
      fmt::format("Too few digis to tell dead strips in {} of {}: that takes a median of {} on a strip.",
                  fmt::group_digits(findings.quiet_apvs), counted(findings.apvs, "APV"), least_median_for_dead));
}

Phrases tell_outages(const std::vector<ModuleHealth>& modules) {
  std::array<std::size_t, layer_count> all{};
  std::array<std::size_t, layer_count> dead{};
  for (const ModuleHealth& module : modules) {
    ++all.at(layer_of(module.detid));
    if (module.health == Health::dead) ++dead.at(layer_of(module.detid));
  }
  std::vector<std::uint32_t> layers(layer_count);
  std::iota(layers.begin(), layers.end(), 0);
  std::erase_if(layers, [&](std::uint32_t layer) { return dead.at(layer) < least_peers; });
  std::ranges::sort(layers, std::greater(), [&](std::uint32_t layer) { return std::pair(dead.at(layer), layer); });

  Phrases sentences;
  for (const std::uint32_t layer : std::span(layers).first(std::min(layers.size(), most_named))) {
    sentences.push_back(fmt::format("{} of the {} of {} are dead.", fmt::group_digits(dead.at(layer)),
                                    counted(all.at(layer), "module"), layer_name(layer)));
  }
  if (layers.size() > most_named) {
    sentences.push_back(fmt::format("{} or more modules are dead in {} more of the layers and wheels.", least_peers,
                                    layers.size() - most_named));
  }
  return sentences;
}

/// The share of all channels in all events that was dropped or absent. It is 1 if there are none.
double missed_share(const MonitorResult& result) {
  double all = 0;
  double missed = 0;
  for (const auto& [key, sums] : result.channels) {
    all += static_cast<double>(sums.events);
    missed += static_cast<double>(sums.of[PerChannel::missed]);
  }
  return all > 0 ? missed / all : 1;
}

std::string tell_loss(double share) {
  if (share < 1e-5) return "Faults cost under 0.001% of the data.";
  // A share that falls short of the whole is never rounded up to it.
  return fmt::format("Faults cost {:.3g}% of the data.", share < 1 ? std::min(100 * share, 99.9) : 100.0);
}

}  // namespace

Verdict judge(const MonitorResult& result) {
  Verdict verdict{.is_silent = is_tracker_silent(result), .modules = judge_modules(result)};
  const Drops drops(result);
  judge_readout(result, drops, verdict);
  verdict.outages = tell_outages(verdict.modules);
  const double missed = missed_share(result);
  if (result.is_cabled && drops.places() != 0 && missed > 0) verdict.loss = tell_loss(missed);
  if (const std::size_t unknown = modules_that_are(Health::unknown, verdict); unknown != 0 && !verdict.is_silent) {
    verdict.notes.push_back(fmt::format(
        "Too few digis to tell dead from quiet in {} of {}: that takes {} expected digis, and {} modules "
        "in the layer or ring.",
        fmt::group_digits(unknown), counted(verdict.modules.size(), "module"), least_expected_digis, least_peers));
  }

  add_strips(judge_strips(result), verdict);

  const Phrases problems = counted_each(
      {{verdict.failing_feds.size(), "failing FED"},
       {verdict.failing_channels.size(), result.is_cabled ? "failing channel" : "failing or unconnected channel"},
       {verdict.out_of_step_feds.size(), "out-of-step FED"},
       {modules_that_are(Health::dead, verdict), "dead module"},
       {modules_that_are(Health::hot, verdict), "hot module"},
       {strips_that_are(Health::dead, verdict), "dead strip"},
       {strips_that_are(Health::hot, verdict), "hot strip"}});
  verdict.is_alarm = verdict.is_silent || !problems.empty();
  if (verdict.is_silent) {
    verdict.headline = "The whole tracker is silent: its channels deliver data, but next to no digis.";
    if (!problems.empty()) verdict.headline += fmt::format(" Also {}.", joined(problems));
  } else if (!problems.empty()) {
    verdict.headline = joined(problems) + '.';
  } else if (missed >= 1) {
    verdict.headline = "There are no strip data to judge.";
  } else {
    verdict.headline = drops.places() != 0 ? "Only rare faults were found." : "No problem was found.";
  }
  return verdict;
}

void log_verdict(const Verdict& verdict) {
  const auto tell = verdict.is_alarm ? log::warn : log::info;
  tell(verdict.loss.empty() ? verdict.headline : verdict.headline + ' ' + verdict.loss);
  for (const std::string& outage : verdict.outages) tell(outage);

  std::map<std::string_view, Phrases> names;
  for (const std::uint16_t fed : verdict.failing_feds) names["Failing FEDs"].push_back(fmt::to_string(fed));
  for (const auto& [fed, channel] : verdict.failing_channels)
    names["Failing channels (FED/channel)"].push_back(fmt::format("{}/{}", fed, channel));
  for (const ModuleHealth& module : verdict.modules) {
    if (module.health == Health::dead) names["Dead modules"].push_back(fmt::to_string(module.detid));
    if (module.health == Health::hot) names["Hot modules"].push_back(fmt::to_string(module.detid));
  }
  for (const std::uint16_t fed : verdict.out_of_step_feds)
    names["FEDs with another trigger number or bunch crossing than the rest of their event"].push_back(
        fmt::to_string(fed));
  for (const StripHealth& strip : verdict.strips) {
    const auto& [fed, channel, detid, pair] = strip.channel;
    const std::string owner = detid == 0 ? fmt::format("FED {} channel {}", fed, channel) : fmt::to_string(detid);
    names[strip.health == Health::hot ? "Hot strips" : "Dead strips"].push_back(
        fmt::format("{} of {}", strip.strip, owner));
  }
  for (const auto& [kind, phrases] : names) log::info(fmt::format("{}: {}.", kind, listed(phrases)));
  for (const std::string& note : verdict.notes) log::info(note);
}

}  // namespace stripunpack::monitor
