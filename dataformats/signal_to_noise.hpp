#pragma once

#include <cmath>
#include <cstdint>

#include "dataformats/clusters.hpp"
#include "dataformats/conditions.hpp"

namespace stripunpack {

struct ClusterSignal {
  std::uint32_t charge;
  float over_noise;  ///< 0 without charge
};

/// The noise of a cluster is the root mean square of noise over gain, on its strips with an amplitude. Each float
/// operation is rounded by itself and in this order, so all back ends agree. `rows` are those of the cluster's module.
STRIPUNPACK_HD ClusterSignal signal_of(const ClustersView& clusters, std::uint32_t cluster, const CablingView& cabling,
                                       Range rows, const StripNoise* strips, const float* weights) {
  const std::uint32_t first_strip = clusters.first_strip[cluster];
  while (rows.size() > 1 && cabling.pair[rows.begin] < first_strip / strips_per_channel) ++rows.begin;

  // A cluster cannot span a pair that is not cabled, so its strips are neighbours in the calibrations too.
  std::uint32_t strip = (rows.begin * strips_per_channel) + (first_strip % strips_per_channel);
  const Range amplitudes = clusters.amplitudes_of(cluster);
  std::uint32_t charge = 0;
  std::uint32_t hit_strips = 0;
  float variance = 0;
  STRIPUNPACK_NO_UNROLL
  for (std::uint32_t i = amplitudes.begin; i < amplitudes.end; ++i, ++strip) {
    const std::uint32_t amplitude = clusters.amplitudes[i];
    if (amplitude == 0 || strip >= rows.end * strips_per_channel) continue;  // a plugin's cluster may reach past them
    const float noise = strips[strip].noise() * weights[strip / strips_per_apv];
    variance += noise * noise;
    charge += amplitude;
    ++hit_strips;
  }
  return {charge,
          charge == 0 ? 0.0F : static_cast<float>(charge) / std::sqrt(variance / static_cast<float>(hit_strips))};
}

}  // namespace stripunpack
