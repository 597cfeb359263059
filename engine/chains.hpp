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
  Step cluster;
};

/// The modules of a chain, with their inputs. They are named `prefix` and then `digis`, `suppressed` or `clusters`, and
/// the first reads the raw events.
std::vector<Section> build_chain(const ChainSteps& steps, const std::string& origin = "the command line",
                                 const std::string& prefix = "");

}  // namespace stripunpack
