#pragma once

#include "engine/plugin.hpp"

namespace stripunpack {

/// Adds the types `approximate` and `rebuild`. The embedding interface calls it directly, since it has no plugin
/// loader.
void describe_approximate(Plugin& plugin);

}  // namespace stripunpack
