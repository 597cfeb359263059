#pragma once

#include <map>
#include <string>
#include <vector>

#include "app/command_line.hpp"
#include "pipeline/registry.hpp"

namespace stripunpack {

/// The flags for unpacking and clustering, and the modules that they describe.
class ChainFlags {
 public:
  /// `via_digis` is the default of that flag.
  explicit ChainFlags(bool via_digis = false) : via_digis_(via_digis) {}

  void declare(CommandLine& line, Registry& registry);

  /// Adds a module with the flags that its type has. The reference is valid until the next module is added.
  Section& add_module(Config& config, const std::string& name, const std::string& type) const;
  /// Adds a clusterizer. With `--via-digis` it reads the module `digis`, which the caller adds first.
  Section& add_cluster(Config& config, const std::string& name, const std::string& digis) const;
  bool via_digis() const { return via_digis_; }

  /// Logs the flags that no module has taken.
  void warn_of_unused(const Config& config) const;

 private:
  std::map<std::string, std::vector<Parameter>> declared_;  ///< by type
  Section given_;
  bool via_digis_;
};

}  // namespace stripunpack
