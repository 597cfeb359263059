#pragma once

#include <cstdint>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

/// CMSSW's two readers, which decode alike and differ in a few decisions.
enum class ReaderKind : std::uint8_t {
  digi,     ///< offline: drops all of an unordered channel
  cluster,  ///< the trigger's: keeps the start of an unordered channel, and passes over scope data
};

struct UnpackConfig {
  ReaderKind reader = ReaderKind::digi;
  bool crc = true;
  bool full_checks = false;  ///< digi reader only; they include the CRC
  bool apve_check = false;
  bool legacy = false;
  bool medians = false;

  STRIPUNPACK_HD bool makes_full_checks() const { return reader == ReaderKind::digi && full_checks; }
  STRIPUNPACK_HD bool checks_crc() const { return crc || makes_full_checks(); }
};

}  // namespace stripunpack
