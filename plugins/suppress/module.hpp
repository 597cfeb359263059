#pragma once

#include "engine/plugin.hpp"

namespace stripunpack {

/// Adds the type `suppress`. The embedding interface calls it directly, since it has no plugin loader.
void describe_suppress(Plugin& plugin);

}  // namespace stripunpack
