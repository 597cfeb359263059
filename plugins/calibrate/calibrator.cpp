#include "plugins/calibrate/calibrator.hpp"

#include <algorithm>

#include "plugins/calibrate/add.hpp"

namespace stripunpack::calibration {
namespace {

template <class View>
Mirrored<View> unwritten(Backend backend, const Cabling& cabling, const Stream& stream) {
  const SumsView::Shape shape{cabling.host().shape.rows * apvs_per_channel};
  if (place_of(backend) == Place::host) return Mirrored<View>(HostBlock<View>(shape, stream));
  return Mirrored<View>(DeviceBlock<View>(shape, stream));
}

}  // namespace

Calibrator::Calibrator(Backend backend, const UnpackConfig& reading, std::shared_ptr<const Cabling> cabling,
                       unsigned threads, const Stream& stream)
    : backend_(backend),
      reading_(reading),
      cabling_(std::move(cabling)),
      threads_(threads),
      stream_(stream),
      sums_(unwritten<SumsView>(backend, *cabling_, stream)),
      held_(unwritten<HeldView>(backend, *cabling_, stream)) {
  if (place_of(backend_) == Place::host) {
    SumsView sums = sums_.host();
    std::ranges::fill(sums.events, 0);
    if (backend_ == Backend::cpu && threads_ > 1) team_.emplace(threads_);
  } else {
    SumsView sums = sums_.device(stream_);
    zero(DeviceSpan<std::uint32_t>{sums.events.data(), sums.events.size()}, stream_);
    stream_.synchronize();
  }
}

void Calibrator::add(RawEvent& raw, ChannelLocs& locs, const Stream& stream) {
  static constexpr ByBackend<decltype(&add_on_cpu)> adders{
      {add_on_reference, add_on_cpu, with_cuda ? add_on_gpu : nullptr}};
  const auto view_of = [&](auto& owner) {
    return place_of(backend_) == Place::host ? owner.host() : owner.device(stream);
  };
  const Addition addition{view_of(raw),        view_of(locs), view_of(sums_), view_of(held_), reading_, 0,
                          team_ ? threads_ : 1};
  const auto add_part = [this, addition, stream, kept_alive = std::pair(raw, locs)](unsigned part) {
    Addition own = addition;
    own.part = part;
    adders.of(backend_)(own, stream);
  };
  team_ ? team_->add(add_part) : add_part(0);
}

const SumsView& Calibrator::finish() {
  team_.reset();
  stream_.select_device();
  sums_.fetch(stream_);
  return sums_.host();
}

}  // namespace stripunpack::calibration
