#pragma once

#include <cstdint>

#include "cuda_utils/alarm.hpp"
#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/digis.hpp"
#include "plugins/suppress/suppress_config.hpp"

namespace stripunpack::gpu {

/// What a kernel needs to suppress raw channels.
struct Suppression {
  SuppressConfig config;
  DeviceCalibrations calibrations;
  std::uint32_t* no_pedestals;  ///< an `Alarm` for the row of a virgin-raw channel that has none
};

/// Only queues work.
Digis suppress(Digis& raw_digis, const Conditions& conditions, const SuppressConfig& config, Alarm& no_pedestals,
               const Stream& stream);

KernelAttributes suppress_attributes();

}  // namespace stripunpack::gpu
