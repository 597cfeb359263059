#include "plugins/unpack/unpacker.hpp"

#include "plugins/unpack/cpu/decode.hpp"
#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/reference/unpack.hpp"

namespace stripunpack {

Unpacked unpack(Backend backend, RawEvent& raw, const std::shared_ptr<const Cabling>& cabling,
                const UnpackConfig& config, FaultTally& faults, const Stream& stream) {
  static constexpr ByBackend<decltype(&cpu::unpack)> functions{
      {reference::unpack, cpu::unpack, with_cuda ? gpu::unpack : nullptr}};
  return functions.of(backend)(raw, cabling, config, faults, stream);
}

}  // namespace stripunpack
