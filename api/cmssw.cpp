#include "stripunpack/cmssw.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

namespace stripunpack::api {
namespace {

using Names = std::map<std::string_view, const char*>;

/// CMSSW's names, and our keys for the same values.
const Names& renamed() {
  static const Names names{{"ChannelThreshold", "channel_threshold"},
                           {"SeedThreshold", "seed_threshold"},
                           {"ClusterThreshold", "cluster_threshold"},
                           {"MaxSequentialHoles", "max_holes"},
                           {"MaxSequentialBad", "max_bad"},
                           {"MaxAdjacentBad", "max_adjacent_bad"},
                           {"MaxClusterSize", "max_size"},
                           {"clusterChargeCut", "charge_cut"},
                           {"DoAPVEmulatorCheck", "apve_check"},
                           {"LegacyUnpacker", "legacy"},
                           {"PedestalSubtractionFedMode", "pedestal_floor"}};
  return names;
}

/// Those of which we have only one value.
const Names& fixed() {
  static const Names names{{"Algorithm", "ThreeThresholdAlgorithm"},
                           {"SiStripFedZeroSuppressionMode", "4"},
                           {"TruncateInSuppressor", "true"},
                           {"Use10bitsTruncation", "false"},
                           {"useCMMeanMap", "false"},
                           {"doAPVRestore", "false"},
                           {"CutToAvoidSignal", "2"},
                           {"Iterations", "3"}};
  return names;
}

/// These change no cluster. CMSSW too removes shots only from digis, and not when it clusters from raw data.
bool has_no_effect(const std::string& name) {
  static const std::set<std::string_view> names{"ConditionsLabel", "onDemand", "setDetId", "RemoveApvShots"};
  return names.contains(name);
}

void translate(const std::string& name, const std::string& value, Settings& settings) {
  const auto refuse = [&](const char* supported) {
    throw ConfigError(fmt::format("{} is {}, and stripunpack has only {}", name, value, supported));
  };
  if (const auto key = renamed().find(name); key != renamed().end()) {
    settings[key->second] = value;
  } else if (const auto only = fixed().find(name); only != fixed().end()) {
    if (value != only->second) refuse(only->second);
  } else if (name == "CommonModeNoiseSubtractionMode") {
    if (value != "Median" && value != "IteratedMedian") refuse("Median and IteratedMedian");
    settings["iterated_median"] = value == "Median" ? "false" : "true";
  } else if (name == "HybridZeroSuppressed") {
    // Every menu says false, but our `hybrid: false` would turn off the guard against hybrid data.
    if (value != "false") settings["hybrid"] = value;
  } else if (!has_no_effect(name)) {
    throw ConfigError(fmt::format("stripunpack does not know CMSSW's parameter {}", name));
  }
}

}  // namespace

Settings settings_from_cmssw(const CmsswParameters& parameters) {
  Settings settings;
  for (const auto& [name, value] : parameters)
    translate(name, std::visit([](const auto& given) { return fmt::format("{}", given); }, value), settings);
  return settings;
}

void append_cluster_line(std::string& text, std::uint64_t event, std::uint32_t detid, std::uint32_t first_strip,
                         std::span<const std::uint8_t> amplitudes) {
  fmt::format_to(std::back_inserter(text), "{} {} {} {}\n", event, detid, first_strip, fmt::join(amplitudes, ","));
}

}  // namespace stripunpack::api
