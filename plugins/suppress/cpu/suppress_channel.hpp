#pragma once

#include "dataformats/conditions.hpp"
#include "plugins/suppress/raw_channel.hpp"
#include "plugins/suppress/suppress_config.hpp"

namespace stripunpack::cpu {

// Each takes a `settled` configuration, and throws a `ConfigError` for virgin raw without pedestals.

KeptStrips suppress_channel(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config);
KeptStrips suppress_hybrid(const HybridChannel& channel, const Conditions& conditions, const SuppressConfig& config);
/// For virgin raw.
KeptStrips emulate_hybrid(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config);

}  // namespace stripunpack::cpu
