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
  typename View::Shape shape = host.view().shape;
  if constexpr (requires { View::on_device(shape); }) shape = View::on_device(shape);
  DeviceBlock<View> device(shape, stream);
  Bus* const bus = host.is_from(*stream.pool(Place::host)) ? stream.bus() : nullptr;
  const auto from = host.extents();
  const auto to = device.extents();
  for (std::size_t first = 0, last = 0; first < from.size(); first = ++last) {
    const auto adjoins = [&](std::size_t i) {
      return from[i].data() - from[first].data() == to[i].data() - to[first].data();
    };
    while (last + 1 < from.size() && adjoins(last + 1)) ++last;
    const std::size_t bytes = static_cast<std::size_t>(to[last].data() - to[first].data()) + from[last].size();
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
/// If the stream's `Bus` says so, long `SlowOffsets` are narrowed: while uploads run, PCIe takes only half as much the
/// other way.
template <class View>
class Download {
 public:
  /// Queues the copy.
  Download(const DeviceBlock<View>& device, const View::Shape& shape, const Stream& stream) : host_(shape, stream) {
    const auto extents = device.extents();
    auto from = extents.begin();
    View(host_.view()).for_each_column([&](auto to, std::size_t length, const ColumnInfo& = {}) {
      if (stream.bus() != nullptr) stream.bus()->note_download(length * sizeof *to.data());
      queue(to, *from++, stream);
    });
  }

  /// Once the stream has finished.
  const HostBlock<View>& finish() {
    if constexpr (with_cuda) {
      for (const NarrowedOffsets& offsets : std::exchange(narrowed_, {})) offsets.widen();
    }
    return host_;
  }

 private:
  template <class T>
  static void queue(Column<T> to, std::span<std::byte> from, const Stream& stream) {
    download(to, DeviceSpan<T>{reinterpret_cast<T*>(from.data()), from.size() / sizeof(T)}, to.size(), stream);
  }

  void queue(SlowOffsets to, std::span<std::byte> from, const Stream& stream) {
    if (stream.bus() == nullptr || !stream.bus()->narrows_offsets || to.size() < NarrowedOffsets::least_worthwhile) {
      queue<std::uint32_t>(to, from, stream);
    } else if constexpr (with_cuda) {
      narrowed_.emplace_back(to, reinterpret_cast<const std::uint32_t*>(from.data()), stream);
    }
  }

  HostBlock<View> host_;
  std::vector<NarrowedOffsets> narrowed_;
};

}  // namespace stripunpack
