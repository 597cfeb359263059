#pragma once

#include <cstdint>
#include <vector>

#include "cuda_utils/alarm.hpp"
#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/status.hpp"
#include "plugins/suppress/suppressed.hpp"

namespace stripunpack::gpu {

/// What a kernel needs to suppress raw channels.
struct Suppression {
  SuppressConfig config;
  DeviceCalibrations calibrations;
  std::uint32_t* no_pedestals;  ///< an `Alarm` for the row of a virgin-raw channel that has none
};

/// Only queues work.
Suppressed suppress(Digis& digis, Status* status, const Conditions& conditions, const SuppressConfig& config,
                    Alarm& no_pedestals, const Stream& stream);

std::vector<KernelAttributes> suppress_attributes();

}  // namespace stripunpack::gpu
