#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "cuda_utils/bus.hpp"
#include "cuda_utils/column_block.hpp"
#include "cuda_utils/copy.hpp"
#include "cuda_utils/narrowed_offsets.hpp"

namespace stripunpack {

/// Queues a copy on the device. It takes one transfer, unless a column before the last has been shortened.
template <class View>
DeviceBlock<View> upload(const HostBlock<View>& host, const Stream& stream) {
  DeviceBlock<View> device(host.view().shape, stream);
  Bus* const bus = host.is_from(*stream.pool(Place::host)) ? stream.bus() : nullptr;
  const auto from = host.extents();
  const auto to = device.extents();
  for (std::size_t first = 0, last = 0; first < from.size(); first = ++last) {
    const auto adjoins = [&](std::size_t i) {
      return from[i].data() - from[first].data() == to[i].data() - to[first].data();
    };
    while (last + 1 < from.size() && adjoins(last + 1)) ++last;
    const std::size_t bytes = static_cast<std::size_t>(to[last].data() - to[first].data()) + to[last].size();
    const DeviceSpan<std::byte> part{to[first].data(), bytes};
    if (bus == nullptr) {
      upload(part, {from[first].data(), bytes}, bytes, stream);
    } else if constexpr (with_cuda) {
      bus->upload(part, from[first].data(), stream);
    }
  }
  return device;
}

/// A copy on the host of as much of each column as a shape says is used.
///
/// A view may list its `slow_offsets()`, whose steps are within `NarrowedOffsets::largest_step`. On a stream with a
/// `Bus`, long ones are narrowed: while uploads run, the bus takes only half as much the other way.
template <class View>
class Download {
 public:
  /// Queues the copy.
  Download(const DeviceBlock<View>& device, const View::Shape& shape, const Stream& stream) : host_(shape, stream) {
    const auto from = device.extents();
    const auto to = host_.extents();
    for (std::size_t i = 0; i < from.size(); ++i) {
      if (stream.bus() != nullptr) stream.bus()->note_download(to[i].size());
      if (!has_narrowed(to[i], from[i].data(), stream))
        download(to[i], DeviceSpan<std::byte>{from[i].data(), from[i].size()}, to[i].size(), stream);
    }
  }

  /// Once the stream has finished.
  const HostBlock<View>& finish() {
    if constexpr (with_cuda) {
      for (const NarrowedOffsets& offsets : std::exchange(narrowed_, {})) offsets.widen();
    }
    return host_;
  }

 private:
  bool has_narrowed(std::span<std::byte> to, const std::byte* from, const Stream& stream) {
    if constexpr (with_cuda && requires(View view) { view.slow_offsets(); }) {
      for (Column<std::uint32_t> offsets : host_.view().slow_offsets()) {
        const bool is_it = to.data() == reinterpret_cast<std::byte*>(offsets.data()) && !to.empty();
        if (!is_it || stream.bus() == nullptr || offsets.size() < NarrowedOffsets::least_worthwhile) continue;
        narrowed_.emplace_back(offsets, reinterpret_cast<const std::uint32_t*>(from), stream);
        return true;
      }
    }
    return false;
  }

  HostBlock<View> host_;
  std::vector<NarrowedOffsets> narrowed_;
};

}  // namespace stripunpack
