#pragma once

#include <algorithm>
#include <cstdint>

#include "plugins/suppress/suppress_config.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// The three-threshold algorithm. The defaults are the `offline` preset.
struct ClusterConfig {
  static constexpr std::uint32_t offline_max_size = 768;
  /// All that sets the `hlt` preset apart.
  static constexpr std::uint32_t hlt_max_size = 16;

  // Thresholds, as signal over noise.
  float channel_threshold = 2;
  float seed_threshold = 3;
  float cluster_threshold = 5;

  std::uint32_t max_holes = 0;         ///< strips of any kind that a cluster may skip in a row; up to 255
  std::uint32_t max_bad = 1;           ///< bad strips that it may skip in a row; up to 255
  std::uint32_t max_adjacent_bad = 0;  ///< bad strips that it takes in at each end; up to 255
  std::uint32_t max_size = offline_max_size;
  float charge_cut = 0;  ///< per centimetre of sensor; 0 for none

  /// Values of the packings that reach past 255 become 254 or 255. Otherwise they lose their top bits, as in CMSSW.
  bool saturate = true;
  bool remove_apv_shots = false;  ///< from digis only

  SuppressConfig suppression;
  UnpackConfig reading{.reader = ReaderKind::cluster};  ///< from raw only
  bool stops_at_hybrid = true;  ///< otherwise hybrid data are clustered as if they were zero-suppressed
};

/// The most strips that can lie between two live digis of a cluster.
STRIPUNPACK_HD std::uint32_t longest_gap(const ClusterConfig& config) {
  return std::max(config.max_holes, config.max_bad);
}

}  // namespace stripunpack
