#pragma once

#include <string>

#include "plugins/calibrate/calibration.hpp"

namespace stripunpack::calibration {

/// The page with maps and histograms of pedestals and noise. `scope` says in a sentence what they were measured on.
std::string make_report(const Calibration& calibration, const Limits& limits, const std::string& title,
                        const std::string& scope);

}  // namespace stripunpack::calibration
