#pragma once

#include "engine/plugin.hpp"

namespace stripunpack {

/// Adds the type `pack`. The embedding interface calls it directly, since it has no plugin loader.
void describe_pack(Plugin& plugin);

}  // namespace stripunpack
