#pragma once

#include "dataformats/clusters.hpp"

namespace stripunpack::gpu {

/// Queues a kernel that writes the number of clusters of each event to `counts`, which is pinned memory.
void count_clusters(const ClustersView& clusters, std::uint32_t* counts, const Stream& stream);

}  // namespace stripunpack::gpu
