#include "dataformats/cluster_pairs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <iterator>

namespace stripunpack {
namespace {

bool ends_before(const LoneCluster& one, const LoneCluster& other) {
  if (one.detid != other.detid) return one.detid < other.detid;
  return one.first_strip + one.amplitudes.size() <= other.first_strip;
}

std::vector<LoneCluster> without(const std::vector<LoneCluster>& all, const std::vector<LoneCluster>& others) {
  std::vector<LoneCluster> rest;
  std::ranges::set_difference(all, others, std::back_inserter(rest));
  return rest;
}

}  // namespace

std::vector<ClusterPair> pair_clusters(std::vector<LoneCluster> before, std::vector<LoneCluster> after) {
  if (before == after) return {};
  std::ranges::sort(before);
  std::ranges::sort(after);
  const std::vector<LoneCluster> gone = without(before, after);
  const std::vector<LoneCluster> come = without(after, before);

  std::vector<ClusterPair> pairs;
  auto next = come.begin();
  for (const LoneCluster& cluster : gone) {
    while (next != come.end() && ends_before(*next, cluster)) pairs.push_back({std::nullopt, *next++});
    pairs.push_back({cluster, std::nullopt});
    if (next != come.end() && !ends_before(cluster, *next)) pairs.back().after = *next++;
  }
  while (next != come.end()) pairs.push_back({std::nullopt, *next++});
  return pairs;
}

std::string show_cluster(const std::optional<LoneCluster>& cluster) {
  if (!cluster) return "none";
  return fmt::format("first_strip {} amplitudes {}", cluster->first_strip, fmt::join(cluster->amplitudes, ","));
}

}  // namespace stripunpack
