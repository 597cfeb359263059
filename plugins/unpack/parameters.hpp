#pragma once

#include "pipeline/parameters.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// The parameters that both readers have.
inline void declare_reading(Parameters& parameters, UnpackConfig& config) {
  parameters.flag("apve_check", config.apve_check, "drop units whose pipeline address is not the APV emulator's");
  parameters.flag("legacy", config.legacy, "read the modes as early firmware numbered them");
}

}  // namespace stripunpack
