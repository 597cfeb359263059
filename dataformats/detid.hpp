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

/// The active thickness of a module's sensor. TOB and the outer three rings of TEC are thick.
STRIPUNPACK_HD constexpr float thickness_cm(std::uint32_t detid) {
  const bool outer_tec = is_in(Subdetector::tec, detid) && (detid >> tec_ring_shift & 7U) >= 5;
  return is_in(Subdetector::tob, detid) || outer_tec ? 0.047F : 0.029F;
}

}  // namespace stripunpack
