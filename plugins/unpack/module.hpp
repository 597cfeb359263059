#pragma once

#include "engine/plugin.hpp"

namespace stripunpack {

/// Adds the type `unpack`. The embedding interface calls it directly, since it has no plugin loader.
void describe_unpack(Plugin& plugin);

}  // namespace stripunpack
