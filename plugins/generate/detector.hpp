#pragma once

#include <array>
#include <cstdint>

#include "dataformats/conditions_tables.hpp"

/// The simulated detector: the real 15,148 modules, with a made-up cabling and made-up calibrations. It is always the
/// same, so any generated events match any generated conditions.
namespace stripunpack::simulated {

/// The first channels of each FED have a fibre, and this many.
std::uint32_t cabled_channels(std::uint32_t fed_id);

struct ChannelCalibration {
  std::array<float, apvs_per_channel> gain;
  std::array<float, strips_per_channel> noise;
  std::array<std::uint8_t, strips_per_channel> bad;
  std::array<std::uint16_t, strips_per_channel> pedestals;
};

/// About 1% of the strips are bad: single ones and short runs, which are quiet or noisy, and whole APVs.
ChannelCalibration calibration(std::uint32_t input);

/// The conditions of the channels on the first `feds` FEDs.
ConditionsTables conditions(std::uint32_t feds = fed_count);

}  // namespace stripunpack::simulated
