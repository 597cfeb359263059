#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "dataformats/clusters.hpp"
#include "plugins/cluster/cluster_config.hpp"

namespace stripunpack {

/// The most that an input in `rows` channels can give. Blocks are sized by it, so nothing is ever cut.
template <class Count>
struct ClusterBounds {
  Count clusters;
  Count amplitudes;

  /// A live digi brings itself, a gap, and bad strips at two ends.
  STRIPUNPACK_HD static ClusterBounds of_digis(Count digis, Count rows, const ClusterConfig& config) {
    return within(rows, digis, digis * (1 + longest_gap(config) + (2 * config.max_adjacent_bad)));
  }

  /// `bytes` include two of each channel's header. A digi takes a byte at least. Before each cluster or gap stands a
  /// digi that is not live or a group header, so a cluster takes two bytes, and a digi after missing strips three.
  STRIPUNPACK_HD static ClusterBounds of_bytes(Count bytes, Count rows, const ClusterConfig& config) {
    return within(rows, bytes / 2, bytes * (1 + (longest_gap(config) / 3) + config.max_adjacent_bad));
  }

 private:
  /// Neighbouring live digis always join, and a strip is in at most two clusters.
  STRIPUNPACK_HD static ClusterBounds within(Count rows, Count clusters, Count amplitudes) {
    return {std::min<Count>(clusters, rows * (strips_per_channel / 2)),
            std::min<Count>(amplitudes, rows * 2 * strips_per_channel)};
  }
};

/// A shape that holds the clusters of `events` events. `bounds_of` is one of the two above, and `size` its argument.
template <class BoundsOf>
ClustersView::Shape bounded_shape(std::uint32_t events, BoundsOf bounds_of, std::uint32_t size,
                                  const CablingView& cabling, const ClusterConfig& config) {
  const ClusterBounds<std::uint64_t> bounds = bounds_of(size, std::uint64_t{events} * cabling.shape.rows, config);
  // The GPU aligns the amplitudes of each tile, which takes a few bytes more.
  if (bounds.amplitudes + (std::uint64_t{events} * cabling.shape.rows * 4) >
      std::numeric_limits<std::uint32_t>::max()) {
    throw ConfigError("a batch could have more than 2^32 amplitudes; lower events_per_launch");
  }
  return {events, cabling.shape.modules, static_cast<std::uint32_t>(bounds.clusters),
          static_cast<std::uint32_t>(bounds.amplitudes)};
}

}  // namespace stripunpack
