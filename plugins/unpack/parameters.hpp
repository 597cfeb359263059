#pragma once

#include "engine/parameters.hpp"
#include "plugins/unpack/unpack_config.hpp"

namespace stripunpack {

/// The parameters that both readers have.
inline void declare_reading(Parameters& parameters, UnpackConfig& config) {
  parameters.flag("crc", config.crc, "drop FEDs whose CRC is wrong, or has failed on the link");
  parameters.flag("apve_check", config.apve_check, "drop units whose pipeline address is not the APV emulator's");
  parameters.flag("legacy", config.legacy, "read the modes as early firmware numbered them");
  parameters.flag("medians", config.medians, "also give the common-mode medians");
}

inline void declare_unpacking(Parameters& parameters, UnpackConfig& config) {
  parameters.choice("reader", config.reader, {"digi", "cluster"},
                    "whose decisions to follow: offline's or the trigger's");
  parameters.flag("full_checks", config.full_checks,
                  "also check payload length, packet codes and unit lengths (digi reader)");
  declare_reading(parameters, config);
}

}  // namespace stripunpack
