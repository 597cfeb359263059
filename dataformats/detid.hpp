#pragma once

#include <cstdint>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

enum class Subdetector : std::uint8_t { tib = 3, tid = 4, tob = 5, tec = 6 };

inline constexpr unsigned subdetector_shift = 25;
inline constexpr unsigned tec_ring_shift = 5;

STRIPUNPACK_HD constexpr bool is_in(Subdetector part, std::uint32_t detid) {
  return (detid >> subdetector_shift & 7U) == static_cast<std::uint32_t>(part);
}

/// The bits that all detids of a subdetector share.
constexpr std::uint32_t detid_base(Subdetector part) {
  constexpr std::uint32_t tracker = 1U << 28U;
  return tracker | (static_cast<std::uint32_t>(part) << subdetector_shift);
}

constexpr bool is_strip_detid(std::int64_t detid) {
  constexpr std::int64_t first = detid_base(Subdetector::tib);
  constexpr std::int64_t end = detid_base(Subdetector::tec) + (1U << subdetector_shift);
  return detid >= first && detid < end;
}

/// A module's strips, however many of them are cabled.
STRIPUNPACK_HD constexpr std::uint32_t strips_of_module(std::uint32_t detid) {
  const std::uint32_t layer = detid >> 14U & 7U;
  const std::uint32_t tid_ring = detid >> 9U & 3U;
  const std::uint32_t tec_ring = detid >> tec_ring_shift & 7U;
  const bool has_six_apvs = (is_in(Subdetector::tib, detid) && (layer == 1 || layer == 2)) ||
                            (is_in(Subdetector::tid, detid) && (tid_ring == 1 || tid_ring == 2)) ||
                            (is_in(Subdetector::tob, detid) && (layer == 5 || layer == 6)) ||
                            (is_in(Subdetector::tec, detid) && (tec_ring == 1 || tec_ring == 2 || tec_ring == 5));
  return has_six_apvs ? 768 : 512;
}

/// The active thickness of a module's sensor. TOB and the outer three rings of TEC are thick.
STRIPUNPACK_HD constexpr float thickness_cm(std::uint32_t detid) {
  const bool outer_tec = is_in(Subdetector::tec, detid) && (detid >> tec_ring_shift & 7U) >= 5;
  return is_in(Subdetector::tob, detid) || outer_tec ? 0.047F : 0.029F;
}

}  // namespace stripunpack
