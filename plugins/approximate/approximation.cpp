#include "plugins/approximate/approximation.hpp"

namespace stripunpack {

ApproximateClusters approximate(Backend backend, Clusters& clusters, const Stream& stream) {
  static constexpr ByBackend<decltype(&cpu::approximate)> functions{
      {reference::approximate, cpu::approximate, with_cuda ? gpu::approximate : nullptr}};
  return functions.of(backend)(clusters, stream);
}

RebuiltClusters rebuild(Backend backend, ApproximateClusters& clusters, const Stream& stream) {
  static constexpr ByBackend<decltype(&cpu::rebuild)> functions{
      {reference::rebuild, cpu::rebuild, with_cuda ? gpu::rebuild : nullptr}};
  return functions.of(backend)(clusters, stream);
}

}  // namespace stripunpack
