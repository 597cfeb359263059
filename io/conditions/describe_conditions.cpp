#include "io/conditions/describe_conditions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "dataformats/detid.hpp"

namespace stripunpack {
namespace {

std::string line(std::string_view what, std::string_view text) { return fmt::format("{:<13}{}\n", what, text); }

template <class T>
std::string spread_of(std::vector<T> values) {
  if (values.empty()) return "none";
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  const auto [least, most] = std::ranges::minmax(values);
  return fmt::format("{:g} to {:g}, median {:g}", static_cast<double>(least), static_cast<double>(most),
                     static_cast<double>(*middle));
}

std::string describe_cabling(const std::vector<Connection>& connections) {
  std::set<std::int64_t> feds;
  std::map<std::uint32_t, std::set<std::int64_t>> feds_of_module;
  for (const Connection& connection : connections) {
    feds.insert(connection.fed);
    feds_of_module[connection.detid].insert(connection.fed);
  }
  const auto in = [&](Subdetector part) {
    return std::ranges::count_if(feds_of_module, [&](const auto& module) { return is_in(part, module.first); });
  };
  const auto split = std::ranges::count_if(feds_of_module, [](const auto& module) { return module.second.size() > 1; });
  return line("channels", fmt::format("{} on {} FEDs", connections.size(), feds.size())) +
         line("modules", fmt::format("{}: TIB {}, TID {}, TOB {}, TEC {}; {} on more than one FED",
                                     feds_of_module.size(), in(Subdetector::tib), in(Subdetector::tid),
                                     in(Subdetector::tob), in(Subdetector::tec), split));
}

}  // namespace

std::string describe_conditions(const ConditionsTables& tables) {
  std::vector<float> gains = tables.gain;
  const std::size_t unusable = std::erase_if(gains, [](float gain) { return !is_usable_gain(gain); });
  std::vector<std::uint16_t> pedestals = tables.pedestals;
  std::erase(pedestals, ConditionsTables::no_pedestal);
  const auto bad = std::ranges::count_if(tables.bad, [](std::uint8_t flag) { return flag != 0; });

  return describe_cabling(tables.connections) +
         line("noise",
              tables.noise.empty() ? "none, so these conditions serve for digis only" : spread_of(tables.noise)) +
         line("gain", tables.gain.empty() ? "none, so 1 is used"
                                          : fmt::format("{}; {} APVs unusable", spread_of(gains), unusable)) +
         line("bad strips", fmt::format("{} of {}", bad, tables.connections.size() * strips_per_channel)) +
         line("bad modules", std::to_string(tables.bad_modules.size())) +
         line("pedestals", pedestals.empty() ? "none, so virgin raw cannot be clustered"
                                             : fmt::format("{}; for {} channels", spread_of(pedestals),
                                                           pedestals.size() / strips_per_channel));
}

}  // namespace stripunpack
