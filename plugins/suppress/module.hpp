#pragma once

#include "dataformats/status.hpp"
#include "engine/plugin.hpp"

namespace stripunpack {

/// Adds the type `suppress`. The embedding interface calls it directly, since it has no plugin loader.
void describe_suppress(Plugin& plugin);

/// For a module that applies hybrid suppression to the digis of `input`. Gives their status, if they have one.
std::optional<Token<Status>> start_hybrid_suppression(Job& job, const std::string& input, Place place);

}  // namespace stripunpack
