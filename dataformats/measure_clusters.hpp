#pragma once

#include <span>

#include "dataformats/clusters.hpp"

namespace stripunpack {

/// What `ClustersView` computes for one cluster, for as many as `charges` holds, from the first on.
void measure_clusters(const ClustersView& clusters, std::span<std::uint32_t> charges, float* barycenters);

}  // namespace stripunpack
