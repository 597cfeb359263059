#pragma once

#include "engine/parameters.hpp"
#include "plugins/suppress/suppress_config.hpp"

namespace stripunpack {

inline void declare_suppression(Parameters& parameters, SuppressConfig& config) {
  parameters.flag("pedestal_floor", config.pedestal_floor, "virgin raw: a value below its pedestal becomes 0");
  parameters.flag("iterated_median", config.iterated_median,
                  "raw modes: leave bad and hit strips out of the common mode");
  parameters.real("low_threshold", config.low_threshold, 0, 1000,
                  "raw modes: signal over noise that keeps a strip beside another");
  parameters.real("high_threshold", config.high_threshold, 0, 1000,
                  "raw modes: signal over noise that keeps a strip alone");
  parameters.flag("restore_baseline", config.restore_baseline,
                  "raw modes: follow the baseline of APVs that are dragged down and distorted; offline does, with "
                  "iterated_median and without pedestal_floor");
}

}  // namespace stripunpack
