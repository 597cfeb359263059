#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "dataformats/clusters.hpp"
#include "plugins/cluster/cluster_config.hpp"

namespace stripunpack {

/// The most that any `digis` digis in `rows` channels can give. Blocks are sized by it, so nothing is ever cut.
template <class Count>
struct ClusterBounds {
  Count clusters;
  Count amplitudes;

  STRIPUNPACK_HD ClusterBounds(Count digis, Count rows, const ClusterConfig& config)
      // Neighbouring live digis join. Each brings itself, a gap, and bad strips at two ends, and a strip is in at
      // most two clusters.
      : clusters(std::min<Count>(digis, rows * (strips_per_channel / 2))),
        amplitudes(
            std::min<Count>(digis * (1 + std::max(config.max_holes, config.max_bad) + (2 * config.max_adjacent_bad)),
                            rows * 2 * strips_per_channel)) {}
};

/// A shape that holds the clusters of any `digis` digis in `events` events.
inline ClustersView::Shape bounded_shape(std::uint32_t events, std::uint32_t digis, const CablingView& cabling,
                                         const ClusterConfig& config) {
  const ClusterBounds<std::uint64_t> bounds(digis, std::uint64_t{events} * cabling.shape.rows, config);
  if (bounds.amplitudes > std::numeric_limits<std::uint32_t>::max()) {
    throw ConfigError("a batch could have more than 2^32 amplitudes; lower events_per_launch");
  }
  return {events, cabling.shape.modules, static_cast<std::uint32_t>(bounds.clusters),
          static_cast<std::uint32_t>(bounds.amplitudes)};
}

}  // namespace stripunpack
