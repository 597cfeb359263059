#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/command_line.hpp"
#include "engine/chains.hpp"
#include "pipeline/config.hpp"
#include "pipeline/registry.hpp"

namespace stripunpack {

/// The flags for unpacking and clustering, and the chains that they describe.
class ChainFlags {
 public:
  /// `via_digis` is the default of that flag.
  explicit ChainFlags(bool via_digis = false) : via_digis_(via_digis) {}

  void declare(CommandLine& line, Registry& registry);

  /// The flags that a type of module has.
  std::vector<Setting> settings_of(const std::string& type) const;
  /// The chain to clusters, which `--via-digis` chooses.
  ChainSteps to_clusters() const;
  /// The same. If it has digis and restores baselines, a `suppress` step tells of which APVs.
  ChainSteps to_clusters_and_restored_apvs() const;
  /// The chain to digis, with the reader of that chain.
  ChainSteps to_digis() const;

  /// Logs the flags that no module has taken.
  void warn_of_unused(const Config& config) const;

 private:
  std::map<std::string, std::vector<Parameter>> declared_;  ///< by type
  Section given_;
  bool via_digis_;
};

}  // namespace stripunpack
