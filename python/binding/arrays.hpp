#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <memory>
#include <optional>

#include "api/context.hpp"
#include "include/stripunpack/result.hpp"

#if STRIPUNPACK_WITH_CUDA
#include "cuda_utils/check.hpp"
#endif

namespace stripunpack::python {

namespace nb = nanobind;

/// One event's result as arrays, each of which keeps this object alive.
///
/// Device arrays are complete before anyone gets them, so any stream may read them. Nobody says when such reading has
/// ended, so their memory is given back as cudaFree does it: once the device is idle.
class Arrays {
 public:
  /// The arrays are on `device` if one is given.
  Arrays(api::Result result, std::optional<int> device)
      : result_(std::move(result)), device_(device), memory_(device ? api::Memory::device : api::Memory::host) {}
  Arrays(const Arrays&) = delete;
  Arrays& operator=(const Arrays&) = delete;

#if STRIPUNPACK_WITH_CUDA
  ~Arrays() {
    if (!device_) return;
    const DeviceScope scope(device_);
    check_later(cudaDeviceSynchronize());
  }
#endif

  const api::Result& result() const { return result_; }

  /// Always on the host, and read-only, because events share it.
  nb::tuple layout() const {
    const api::Layout layout = result_.layout();
    const auto shared = [&]<class T>(const T* data, std::size_t size) {
      return nb::ndarray<nb::numpy, const T>(data, {size}, nb::find(this)).cast(nb::rv_policy::reference);
    };
    return nb::make_tuple(shared(layout.channel_input, layout.channels), shared(layout.channel_detid, layout.channels),
                          shared(layout.module_channels, layout.modules + 1));
  }

  nb::tuple digis() const {
    const api::Digis digis = result_.digis(memory_);
    const std::size_t channels = digis.layout.channels;
    const std::size_t count = read(digis.channel_offsets + channels);
    return nb::make_tuple(array(digis.channel_offsets, {channels + 1}), array(digis.channel_kind, {channels}),
                          array(digis.strip, {count}), array(digis.adc, {count}));
  }

  nb::tuple clusters() const {
    const api::Clusters clusters = result_.clusters(memory_);
    const std::size_t modules = clusters.layout.modules;
    const std::size_t count = read(clusters.module_offsets + modules);
    return nb::make_tuple(array(clusters.module_offsets, {modules + 1}), array(clusters.first_strip, {count}),
                          array(clusters.amplitude_offsets, {count + 1}),
                          array(clusters.amplitudes, {read(clusters.amplitude_offsets + count)}));
  }

  nb::tuple status() const {
    const api::Status status = result_.status(memory_);
    return nb::make_tuple(array(status.feds, {fed_count}), array(status.inputs, {fed_count, channels_per_fed}));
  }

 private:
  template <class T>
  nb::object array(const T* data, std::initializer_list<std::size_t> shape) const {
    if (!device_) return nb::ndarray<nb::numpy, const T>(data, shape, nb::find(this)).cast(nb::rv_policy::reference);
    wait();
    // Not const, because consumers of the older DLPack refuse read-only arrays.
    return nb::ndarray<nb::array_api, T>(const_cast<T*>(data), shape, nb::find(this), {}, nb::dtype<T>(),
                                         nb::device::cuda::value, *device_)
        .cast(nb::rv_policy::reference);
  }

  std::uint32_t read(const std::uint32_t* offset) const {
    if (!device_) return *offset;
    std::uint32_t value = 0;
#if STRIPUNPACK_WITH_CUDA
    const DeviceScope scope(device_);
    check(cudaMemcpyAsync(&value, offset, sizeof value, cudaMemcpyDeviceToHost, result_.stream()), "reading a count");
    wait();
#endif
    return value;
  }

  void wait() const {
#if STRIPUNPACK_WITH_CUDA
    const nb::gil_scoped_release released;
    check(cudaStreamSynchronize(result_.stream()), "running a stream");
#endif
  }

  api::Result result_;
  std::optional<int> device_;
  api::Memory memory_;
};

}  // namespace stripunpack::python
