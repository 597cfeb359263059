#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/section.hpp"

namespace stripunpack {

/// The settings of the steps from raw events to results. `cluster` alone is the trigger's chain, and with `unpack` the
/// offline chain.
struct ChainSteps {
  using Step = std::optional<std::vector<Setting>>;

  Step unpack;
  Step suppress;
  Step cluster;      ///< it takes the digis of `suppress` if that step has `hybrid` and this one has not
  Step approximate;  ///< of the clusters
  Step rebuild;      ///< from the approximate clusters
  Step pack;         ///< the digis of `suppress`

  /// Whether `suppress` has the flag `key` set.
  bool suppresses_with(const std::string& key) const;
};

/// The modules of a chain, with their inputs. They are named `prefix` and then `digis`, `suppressed`, `packed`,
/// `clusters`, `approximate` or `rebuilt`, and the first reads the raw events.
std::vector<Section> build_chain(const ChainSteps& steps, const std::string& origin = "the command line",
                                 const std::string& prefix = "");

}  // namespace stripunpack
