#pragma once

#include <algorithm>
#include <cstdint>

#include "dataformats/approximate_clusters.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/detid.hpp"

// The approximation of a cluster and the way back, for the cpu and cuda back ends.
namespace stripunpack::approximation {

/// A cluster is saturated if three amplitudes in a row reach this.
inline constexpr std::uint32_t saturated_amplitude = 254;

/// What the back end has found out about a cluster.
struct Measures {
  std::uint32_t charge;
  float barycenter;
  bool is_saturated;
};

STRIPUNPACK_HD void approximate(const ClustersView& from, std::uint32_t cluster, Measures measures,
                                ApproximateClustersView& to) {
  const auto [charge, barycenter, is_saturated] = measures;
  const Range amplitudes = from.amplitudes_of(cluster);
  // NOLINTNEXTLINE(bugprone-incorrect-roundings): it is exact from 5 up, where positions begin
  to.position[cluster] = charge == 0 ? 0 : static_cast<std::uint32_t>((barycenter * positions_per_strip) + 0.5F);
  to.width[cluster] = amplitudes.size() % 256;
  to.mean_charge[cluster] = charge / amplitudes.size();
  to.saturated[cluster] = is_saturated ? 1 : 0;
}

/// Rebuilds the clusters of a module, which `index` counts through all events, from `next` on. Returns their end.
STRIPUNPACK_HD std::uint32_t rebuild_module(const ApproximateClustersView& from, std::uint32_t index,
                                            std::uint32_t next, RebuiltClustersView& to) {
  const auto strips = static_cast<int>(strips_of_module(from.cabling.module_detid(index % from.shape.modules)));
  for (std::uint32_t i = from.module_offsets[index]; i < from.module_offsets[index + 1]; ++i) {
    const int width = from.width[i];
    if (width == 0) continue;
    const float first = (static_cast<float>(from.position[i]) / positions_per_strip) - (static_cast<float>(width) / 2);
    to.first_strip[next] = std::min(std::max(static_cast<int>(first), 0), strips - 1 - width);
    to.size[next] = width;
    to.amplitude[next] = from.mean_charge[i];
    to.position[next++] = from.position[i];
  }
  return next;
}

}  // namespace stripunpack::approximation
