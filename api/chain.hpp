#pragma once

#include <optional>

#include "include/stripunpack/embed.hpp"
#include "plugins/cluster/cluster_config.hpp"

namespace stripunpack {

/// A processor's steps, checked.
struct Chain {
  /// Throws a `ConfigError` for an unknown key, a wrong value, or one that the chain would not follow.
  explicit Chain(const api::Steps& steps);

  std::optional<UnpackConfig> unpack;
  std::optional<ClusterConfig> cluster;
};

}  // namespace stripunpack
