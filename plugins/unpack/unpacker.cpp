#include "plugins/unpack/unpacker.hpp"

#include "plugins/unpack/cpu/decode.hpp"
#include "plugins/unpack/cpu/locate.hpp"
#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/reference/unpack.hpp"

namespace stripunpack {

Unpacker::Unpacker(Backend backend, const UnpackConfig& config, const Stream& stream)
    : backend_(backend), config_(config), stream_(stream), faults_(place_of(backend), stream) {}

Located Unpacker::locate(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling) {
  if constexpr (with_cuda) {
    if (backend_ == Backend::cuda) {
      return gpu::locate(raw.device(stream_), cabling, config_, faults_.device_view(), stream_);
    }
  }
  Located located = cpu::locate(raw.host(), cabling, config_, stream_);
  faults_.add(located.status.host());
  return located;
}

Unpacked Unpacker::operator()(RawEvent& raw, const std::shared_ptr<const Cabling>& cabling) {
  if (backend_ == Backend::reference) {
    Unpacked unpacked = reference::unpack(raw.host(), cabling, config_, stream_);
    faults_.add(unpacked.status.host());
    return unpacked;
  }
  Located located = locate(raw, cabling);
  if constexpr (with_cuda) {
    if (backend_ == Backend::cuda) {
      gpu::scan_digis(located.locs, stream_);
      return {gpu::decode(raw.device(stream_), located.locs, stream_), located.status, located.medians};
    }
  }
  return {cpu::decode(raw.host(), located.locs, stream_), located.status, located.medians};
}

}  // namespace stripunpack
