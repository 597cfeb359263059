#pragma once

#include <cstdint>

#include "dataformats/clusters.hpp"
#include "dataformats/conditions.hpp"

namespace stripunpack {

/// Device arrays with a value for each cluster. Those that are null are left out.
struct MeasuredColumns {
  std::uint32_t capacity;  ///< of each; clusters past it are left out
  std::uint32_t* detid;
  std::uint16_t* size;
  std::uint32_t* charge;
  float* barycenter;
  float* signal_to_noise;
};

/// Queues the kernel that fills `to` for the events of a view on the device, from the first cluster of those on.
/// Only `signal_to_noise` needs the `conditions`. Only builds with CUDA define it.
void measure_on_device(const ClustersView& clusters, const MeasuredColumns& to, const Conditions* conditions,
                       const Stream& stream);

}  // namespace stripunpack
