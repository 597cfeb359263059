#pragma once

namespace stripunpack {

/// Zero suppression in software. The defaults are the trigger's in proton runs.
struct SuppressConfig {
  bool pedestal_floor = true;
  bool iterated_median = false;
  float low_threshold = 2;  ///< in units of the strip's noise, like the next
  float high_threshold = 5;
  /// Raw modes: follow the baseline of an APV that is dragged down and distorted.
  bool restore_baseline = false;
  /// The trigger's suppression in heavy-ion runs, which takes zero-suppressed channels too.
  bool hybrid = false;
  /// Make of virgin raw what the firmware sends in those runs. It excludes the two before.
  bool emulate_hybrid = false;

  /// With what the last two imply.
  constexpr SuppressConfig settled() const {
    SuppressConfig config = *this;
    if (hybrid || emulate_hybrid) {
      config.pedestal_floor = false;
      config.iterated_median = hybrid;
    }
    return config;
  }
};

}  // namespace stripunpack
