#pragma once

#include <vector>

#include "cuda_utils/kernel_attributes.hpp"
#include "dataformats/approximate_clusters.hpp"
#include "dataformats/clusters.hpp"
#include "engine/backend.hpp"

// From clusters to the form that RAW' stores, and back. These know nothing of the pipeline. On `cuda` they only queue
// work, and their products are on the device.
namespace stripunpack {

ApproximateClusters approximate(Backend backend, Clusters& clusters, const Stream& stream);
/// An approximate cluster of width 0 gives none.
RebuiltClusters rebuild(Backend backend, ApproximateClusters& clusters, const Stream& stream);

namespace reference {
ApproximateClusters approximate(Clusters& clusters, const Stream& stream);
RebuiltClusters rebuild(ApproximateClusters& clusters, const Stream& stream);
}  // namespace reference

namespace cpu {
ApproximateClusters approximate(Clusters& clusters, const Stream& stream);
RebuiltClusters rebuild(ApproximateClusters& clusters, const Stream& stream);
}  // namespace cpu

namespace gpu {
ApproximateClusters approximate(Clusters& clusters, const Stream& stream);
RebuiltClusters rebuild(ApproximateClusters& clusters, const Stream& stream);
std::vector<KernelAttributes> approximate_attributes();
}  // namespace gpu

}  // namespace stripunpack
