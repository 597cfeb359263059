#pragma once

#include <algorithm>
#include <optional>

#include "dataformats/digis.hpp"
#include "dataformats/restored_apvs.hpp"
#include "plugins/suppress/suppress_config.hpp"

namespace stripunpack {

struct Suppressed {
  Digis digis;
  std::optional<RestoredApvs> restored;  ///< if the configuration `restores`
};

inline bool restores(const SuppressConfig& config) { return config.hybrid || config.restore_baseline; }

/// That of every channel, also of an empty one, so that the packer can tell what the digis need.
STRIPUNPACK_HD fed::Packing suppressed_packing(const SuppressConfig& config) {
  return config.emulate_hybrid ? fed::Packing::bits10 : fed::Packing::bits8;
}

/// The shape that holds what suppression makes of `digis`. An APV that counts as sent whole may gain digis.
inline DigisView::Shape suppressed_shape(DigisView::Shape digis, const SuppressConfig& config) {
  const std::uint64_t strips = std::uint64_t{digis.events} * digis.rows * strips_per_channel;
  digis.digis = std::min(std::uint64_t{digis.digis} * (config.hybrid ? 2 : 1), strips);
  return digis;
}

}  // namespace stripunpack
