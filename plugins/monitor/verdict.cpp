#include "plugins/monitor/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <span>

#include "dataformats/reason.hpp"
#include "plugins/monitor/layers.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {
namespace {

using Phrases = std::vector<std::string>;

/// A list names this many, and counts the rest.
constexpr std::size_t most_named = 5;

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

/// Such as "1 FED" and "2 channels". Counts of 0 are left out.
Phrases counted_each(std::initializer_list<std::pair<std::size_t, std::string_view>> counts) {
  Phrases phrases;
  for (const auto& [count, noun] : counts) {
    if (count != 0) phrases.push_back(counted(count, noun));
  }
  return phrases;
}

/// Such as "a, b and c".
std::string listed(Phrases phrases) {
  if (const std::size_t count = phrases.size(); count > most_named) {
    phrases.resize(most_named);
    phrases.push_back(fmt::format("{} more", fmt::group_digits(count - most_named)));
  }
  if (phrases.size() == 1) return phrases.front();
  return fmt::format("{} and {}", fmt::join(std::span(phrases).first(phrases.size() - 1), ", "), phrases.back());
}

/// In how many events each FED and each channel was dropped, for any reason.
struct Drops {
  std::map<std::uint16_t, Count> of_feds;
  std::map<std::pair<std::uint16_t, std::uint8_t>, Count> of_channels;

  explicit Drops(const MonitorResult& result) {
    const auto is_warning = [](const std::string& reason) {
      return reason == name_of(Reason::zero_packet_code) || reason == name_of(Reason::unknown_mode_as_scope);
    };
    for (const auto& [key, fault] : result.fed_faults) {
      if (const auto& [fed, reason] = key; !is_warning(reason)) of_feds[fed] += fault.count;
    }
    for (const auto& [key, fault] : result.channel_faults) {
      if (const auto& [fed, channel, reason] = key; !is_warning(reason)) of_channels[{fed, channel}] += fault.count;
    }
  }

  std::size_t places() const { return of_feds.size() + of_channels.size(); }
};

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
  const Phrases rare = counted_each({{drops.of_feds.size() - verdict.failing_feds.size(), "FED"},
                                     {drops.of_channels.size() - verdict.failing_channels.size(), "channel"}});
  if (rare.empty()) return;
  verdict.notes.push_back(fmt::format("Dropped too rarely to count as failing, in fewer than {}: {}.",
                                      counted(least, "event"), listed(rare)));
}

std::size_t modules_that_are(Health health, const Verdict& verdict) {
  return std::ranges::count(verdict.modules, health, &ModuleHealth::health);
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

  const Phrases problems = counted_each(
      {{verdict.failing_feds.size(), "failing FED"},
       {verdict.failing_channels.size(), result.is_cabled ? "failing channel" : "failing or unconnected channel"},
       {modules_that_are(Health::dead, verdict), "dead module"},
       {modules_that_are(Health::hot, verdict), "hot module"}});
  verdict.is_alarm = verdict.is_silent || !problems.empty();
  if (verdict.is_silent) {
    verdict.headline = "The whole tracker is silent: its channels deliver data, but next to no digis.";
    if (!problems.empty()) verdict.headline += fmt::format(" Also {}.", listed(problems));
  } else if (!problems.empty()) {
    verdict.headline = listed(problems) + '.';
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
  for (const auto& [kind, phrases] : names) log::info(fmt::format("{}: {}.", kind, listed(phrases)));
  for (const std::string& note : verdict.notes) log::info(note);
}

}  // namespace stripunpack::monitor
