#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "dataformats/conditions_tables.hpp"
#include "io/import/import.hpp"

namespace stripunpack::dumps {
namespace {

/// How much of the cabled detector has one quantity.
class Coverage {
 public:
  /// Returns `is_known`.
  bool count(bool is_known, std::uint32_t detid) {
    ++all_;
    if (is_known) ++known_;
    if (!is_known) lacking_.insert(detid);
    return is_known;
  }
  bool is_empty() const { return known_ == 0; }

  std::string line(std::string_view what, std::string_view units, std::string_view otherwise) const {
    if (is_empty()) return fmt::format("{:<13}missing: {}\n", what, otherwise);
    if (lacking_.empty()) return fmt::format("{:<13}all {} {}\n", what, all_, units);
    return fmt::format("{:<13}{} of {} {}; missing in {} modules, such as {}: there {}\n", what, known_, all_, units,
                       lacking_.size(), *lacking_.begin(), otherwise);
  }

 private:
  std::uint64_t all_ = 0;
  std::uint64_t known_ = 0;
  std::set<std::uint32_t> lacking_;
};

class Merger {
 public:
  explicit Merger(const Findings& findings) : findings_(findings) {
    std::vector<std::size_t> order(findings.connections.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) {
      return std::pair(findings.connections[i].fed, findings.connections[i].channel);
    });
    for (const std::size_t i : order) add_channel(findings.connections[i]);
    for (const auto& [detid, values] : findings.modules) {
      if (values.is_bad && cabled_.contains(detid)) tables_.bad_modules.push_back(detid);
    }
  }

  MergedConditions finish() && {
    if (noise_.is_empty()) {
      tables_.noise.clear();
    } else {
      for (const std::size_t strip : without_noise_) tables_.bad[strip] = 1;
    }
    if (noise_.is_empty() && !findings_.has_quality) tables_.bad.clear();
    if (pedestals_.is_empty()) tables_.pedestals.clear();
    if (g1_.is_empty() && g2_.is_empty()) tables_.gain.clear();
    check_tables(tables_);
    check_plausible(tables_);

    const auto unused =
        std::ranges::count_if(findings_.modules, [&](const auto& module) { return !cabled_.contains(module.first); });
    std::string text =
        fmt::format("{:<13}{} channels of {} modules\n", "cabling", tables_.connections.size(), cabled_.size());
    text += noise_.line("noise", "strips",
                        noise_.is_empty() ? "these conditions serve for digis only" : "the strips count as bad");
    text += pedestals_.line("pedestals", "channels", "virgin raw cannot be clustered");
    text += g1_.line("G1", "APVs", "1 is used") + g2_.line("G2", "APVs", "1 is used");
    text +=
        fmt::format("{:<13}{}\n", "quality", findings_.has_quality ? "given" : "missing: no strip is marked as bad");
    if (2 * tables_.bad_modules.size() > cabled_.size()) {
      text += fmt::format("{:<13}{} of the {} modules are bad; was the tracker off at that time?\n", "mostly bad",
                          tables_.bad_modules.size(), cabled_.size());
    }
    if (unused != 0) text += fmt::format("{:<13}{} modules that have values and are not cabled\n", "left out", unused);
    return {std::move(tables_), text};
  }

 private:
  void add_channel(const Connection& connection) {
    static const ModuleValues unknown;
    const auto found = findings_.modules.find(connection.detid);
    const ModuleValues& values = found == findings_.modules.end() ? unknown : found->second;
    cabled_.insert(connection.detid);
    tables_.connections.push_back(connection);
    const bool is_off = !findings_.feds_in_run.empty() && !findings_.feds_in_run.contains(connection.fed);
    add_strips(connection.detid, values, connection.pair * strips_per_channel, is_off);
    for (std::size_t apv = 0; apv < apvs_per_channel; ++apv)
      add_gain(connection.detid, values, (connection.pair * apvs_per_channel) + apv);
  }

  void add_strips(std::uint32_t detid, const ModuleValues& values, std::size_t first, bool is_off) {
    const auto pedestals = std::span(values.pedestal).subspan(first, strips_per_channel);
    const bool has_pedestals = std::ranges::count(pedestals, std::optional<std::uint16_t>()) == 0;
    pedestals_.count(has_pedestals, detid);
    for (std::size_t strip = first; strip < first + strips_per_channel; ++strip) {
      if (!noise_.count(values.noise[strip].has_value(), detid)) without_noise_.push_back(tables_.noise.size());
      tables_.noise.push_back(values.noise[strip].value_or(0));
      tables_.bad.push_back(is_off || values.bad[strip] ? 1 : 0);
      tables_.pedestals.push_back(has_pedestals ? *values.pedestal[strip] : ConditionsTables::no_pedestal);
    }
  }

  void add_gain(std::uint32_t detid, const ModuleValues& values, std::size_t apv) {
    const std::optional<float> g1 = values.g1[apv];
    const std::optional<float> g2 = values.g2[apv];
    const std::optional<float> product = values.gain[apv];
    if (product && g1.has_value() != g2.has_value()) {
      throw ConfigError(fmt::format(
          "detid {} has a gain that is G1 × G2 already, and one of them apart; give both to replace it", detid));
    }
    g1_.count(g1 || product, detid);
    g2_.count(g2 || product, detid);
    tables_.gain.push_back(product && !g1 ? *product : g1.value_or(1) * g2.value_or(1));
  }

  const Findings& findings_;
  std::vector<std::uint32_t> without_noise_;  ///< places in the tables of strips
  ConditionsTables tables_{.origin = "the merged conditions"};
  std::set<std::uint32_t> cabled_;
  Coverage noise_;
  Coverage pedestals_;
  Coverage g1_;
  Coverage g2_;
};

}  // namespace

MergedConditions merge(const Findings& findings) {
  if (findings.connections.empty())
    throw ConfigError("none of the files has a cabling, without which no value can be placed");
  check_connections(findings.connections, [&](std::size_t row) { return findings.places[row]; });
  return Merger(findings).finish();
}

}  // namespace stripunpack::dumps
