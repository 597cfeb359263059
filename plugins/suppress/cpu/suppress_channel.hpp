#pragma once

#include "dataformats/conditions.hpp"
#include "plugins/suppress/raw_channel.hpp"
#include "plugins/suppress/suppress_config.hpp"

namespace stripunpack::cpu {

/// Throws a `ConfigError` for virgin raw without pedestals.
KeptStrips suppress_channel(const RawChannel& channel, const Conditions& conditions, const SuppressConfig& config);

}  // namespace stripunpack::cpu
