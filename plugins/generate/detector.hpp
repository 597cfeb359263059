#pragma once

#include <cstdint>

#include "dataformats/conditions_tables.hpp"

/// The simulated detector: the real 15,148 modules, with a made-up cabling and made-up calibrations. It is always the
/// same, so any generated events match any generated conditions.
namespace stripunpack::simulated {

/// The first channels of each FED have a fibre, and this many.
std::uint32_t cabled_channels(std::uint32_t fed_id);

std::uint16_t pedestal(std::uint32_t input, std::uint32_t strip);

/// The conditions of the channels on the first `feds` FEDs.
ConditionsTables conditions(std::uint32_t feds = fed_count);

}  // namespace stripunpack::simulated
