#pragma once

#include "engine/plugin.hpp"

namespace stripunpack {

/// Adds the type `cluster`. The embedding interface calls it directly, since it has no plugin loader.
void describe_cluster(Plugin& plugin);

}  // namespace stripunpack
