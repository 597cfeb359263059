#pragma once

namespace stripunpack {

/// Zero suppression in software. The defaults are the trigger's.
struct SuppressConfig {
  bool pedestal_floor = true;
  bool iterated_median = false;
  float low_threshold = 2;  ///< in units of the strip's noise, like the next
  float high_threshold = 5;
};

}  // namespace stripunpack
