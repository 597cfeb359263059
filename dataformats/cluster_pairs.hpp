#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace stripunpack {

/// A cluster by itself, from a product or a file.
struct LoneCluster {
  std::uint32_t detid;
  std::uint32_t first_strip;
  std::vector<std::uint8_t> amplitudes;

  auto operator<=>(const LoneCluster&) const = default;
};

/// With only `before` a cluster is lost, with only `after` it is gained, and with both it has changed.
struct ClusterPair {
  std::optional<LoneCluster> before;
  std::optional<LoneCluster> after;

  std::uint32_t detid() const { return (before ? before : after)->detid; }
};

/// How two sets of clusters of one event differ, by detid and strip. Equal clusters are set aside. Each of the others
/// pairs with the first free one that shares a strip with it, so a cluster that splits has changed, and gained another.
std::vector<ClusterPair> pair_clusters(std::vector<LoneCluster> before, std::vector<LoneCluster> after);

/// Such as "first_strip 5 amplitudes 20,31", or "none".
std::string show_cluster(const std::optional<LoneCluster>& cluster);

}  // namespace stripunpack
