#pragma once

#include <cstdint>
#include <string>

#include "dataformats/detid.hpp"

// The barrel layers and end-cap wheels, which have histograms of their own. They are numbered in the order of detids.

namespace stripunpack::monitor {

inline constexpr std::uint32_t tib_layers = 4;
inline constexpr std::uint32_t tid_wheels = 3;
inline constexpr std::uint32_t tob_layers = 6;
inline constexpr std::uint32_t tec_wheels = 9;

inline constexpr std::uint32_t first_tid_layer = tib_layers;
inline constexpr std::uint32_t first_tob_layer = first_tid_layer + (2 * tid_wheels);
inline constexpr std::uint32_t first_tec_layer = first_tob_layer + tob_layers;
/// For channels without cabling, and for detids that name no place in the tracker.
inline constexpr std::uint32_t no_layer = first_tec_layer + (2 * tec_wheels);
inline constexpr std::uint32_t layer_count = no_layer + 1;

STRIPUNPACK_HD constexpr std::uint32_t layer_of(std::uint32_t detid) {
  // Fields count from 1, so a field of 0 wraps round to a large number, which the range checks below reject.
  const auto field = [detid](unsigned low, unsigned width) { return (detid >> low & ((1U << width) - 1)) - 1; };
  if (is_in(Subdetector::tib, detid) && field(14, 3) < tib_layers) return field(14, 3);
  if (is_in(Subdetector::tob, detid) && field(14, 3) < tob_layers) return first_tob_layer + field(14, 3);
  if (is_in(Subdetector::tid, detid) && field(13, 2) < 2 && field(11, 2) < tid_wheels)
    return first_tid_layer + (field(13, 2) * tid_wheels) + field(11, 2);
  if (is_in(Subdetector::tec, detid) && field(18, 2) < 2 && field(14, 4) < tec_wheels)
    return first_tec_layer + (field(18, 2) * tec_wheels) + field(14, 4);
  return no_layer;
}

/// The ring of a module on an end-cap wheel, from 1; 0 in the barrel.
constexpr std::uint32_t ring_of(std::uint32_t detid) {
  constexpr unsigned tid_ring_shift = 9;
  if (is_in(Subdetector::tid, detid)) return detid >> tid_ring_shift & 3U;
  return is_in(Subdetector::tec, detid) ? detid >> tec_ring_shift & 7U : 0;
}

/// Such as "TIB layer 1" or "TEC- wheel 9". Empty for `no_layer`.
inline std::string layer_name(std::uint32_t layer) {
  const auto wheel = [](const std::string& part, std::uint32_t index, std::uint32_t wheels) {
    return part + (index < wheels ? "-" : "+") + " wheel " + std::to_string((index % wheels) + 1);
  };
  if (layer < first_tid_layer) return "TIB layer " + std::to_string(layer + 1);
  if (layer < first_tob_layer) return wheel("TID", layer - first_tid_layer, tid_wheels);
  if (layer < first_tec_layer) return "TOB layer " + std::to_string(layer - first_tob_layer + 1);
  return layer < no_layer ? wheel("TEC", layer - first_tec_layer, tec_wheels) : "";
}

/// Such as "TIB layer 1" or "TEC- wheel 9 ring 4". Empty for a detid that names no place.
inline std::string position_of(std::uint32_t detid) {
  const std::string layer = layer_name(layer_of(detid));
  return layer.empty() || ring_of(detid) == 0 ? layer : layer + " ring " + std::to_string(ring_of(detid));
}

}  // namespace stripunpack::monitor
