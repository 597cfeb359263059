#include "plugins/unpack/unpacker.hpp"

#include "plugins/unpack/cpu/decode.hpp"
#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/reference/unpack.hpp"

namespace stripunpack {

Unpacked Unpacker::operator()(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling) {
  static constexpr ByBackend<decltype(&cpu::unpack)> unpack{
      {reference::unpack, cpu::unpack, with_cuda ? gpu::unpack : nullptr}};
  return unpack.of(backend_)(raw, cabling, config_, faults_, stream_);
}

}  // namespace stripunpack
