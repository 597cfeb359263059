#include "python/binding/arrays.hpp"

#include <nanobind/ndarray.h>

#include <cstring>

#include "api/context.hpp"
#include "dataformats/measure_on_device.hpp"
#include "python/binding/gil.hpp"
#include "python/binding/numpy.hpp"

#if STRIPUNPACK_WITH_CUDA
#include "cuda_utils/check.hpp"
#endif

namespace stripunpack::python {
namespace {

/// `size` numbers. Those of all inputs are given by FED and FED channel.
struct Values {
  const void* data;
  std::size_t size;
  std::size_t value_bytes;
  bool is_by_input = false;
  nb::dlpack::dtype_code code = nb::dlpack::dtype_code::UInt;

  template <class Array>
  nb::object wrap(void* copy, const nb::capsule& owner, int device_type = nb::device::cpu::value,
                  int device = 0) const {
    const std::array<std::size_t, 2> shape{is_by_input ? size / channels_per_fed : size, channels_per_fed};
    const nb::dlpack::dtype type{static_cast<std::uint8_t>(code), static_cast<std::uint8_t>(8 * value_bytes), 1};
    return Array(copy, is_by_input ? 2 : 1, shape.data(), owner, nullptr, type, device_type, device)
        .cast(nb::rv_policy::reference);
  }
};

nb::object copy_on_host(const Values& values) {
  auto* copy = new std::byte[values.size * values.value_bytes];
  const nb::capsule owner(copy, [](void* held) noexcept { delete[] static_cast<std::byte*>(held); });
  std::memcpy(copy, values.data, values.size * values.value_bytes);
  return values.wrap<nb::ndarray<nb::numpy, nb::ro>>(copy, owner);
}

#if STRIPUNPACK_WITH_CUDA
/// Nobody says when a consumer's kernels have read an array, so its memory is given back as cudaFree does it: once the
/// device is idle.
struct DeviceCopy {
  ~DeviceCopy() {
    const DeviceScope scope(device);
    check_later(cudaDeviceSynchronize());
  }

  int device;
  std::shared_ptr<const void> stream_owner;
  device_ptr<std::byte[]> bytes;
};

/// A new array, for which `fill(bytes)` queues the work. It is complete, so any stream may read it.
template <class Fill>
nb::object make_on_device(const Values& values, const api::Result::State& result, int device, Fill fill) {
  const DeviceScope scope(device);
  auto* copy = new DeviceCopy{device, result.owner,
                              make_device_unique<std::byte[]>(values.size * values.value_bytes, result.stream)};
  const nb::capsule owner(copy, [](void* held) noexcept { delete static_cast<DeviceCopy*>(held); });
  without_gil([&] {
    fill(copy->bytes.get());
    result.stream.synchronize();
  });
  // Not read-only, because consumers of the older DLPack refuse such arrays.
  return values.wrap<nb::ndarray<nb::array_api>>(copy->bytes.get(), owner, nb::device::cuda::value, device);
}

nb::object copy_on_device(const Values& values, const api::Result::State& result, int device) {
  return make_on_device(values, result, device, [&](std::byte* copy) {
    check(
        cudaMemcpyAsync(copy, values.data, values.size * values.value_bytes, cudaMemcpyDefault, result.stream.handle()),
        "copying a column");
  });
}

std::uint32_t last_offset(const Values& offsets, const api::Result::State& result, int device) {
  const DeviceScope scope(device);
  std::uint32_t last = 0;
  without_gil([&] {
    const auto* const source = static_cast<const std::uint32_t*>(offsets.data) + offsets.size - 1;
    check(cudaMemcpyAsync(&last, source, sizeof last, cudaMemcpyDefault, result.stream.handle()), "reading a count");
    result.stream.synchronize();
  });
  return last;
}

/// Every `step`th value of a column of offsets: those with which the events begin, and the last.
nb::object event_offsets(const void* column, std::size_t step, const api::Result::State& result, int device) {
  const DeviceScope scope(device);
  std::vector<std::uint32_t> offsets(result.events + 1);
  without_gil([&] {
    constexpr std::size_t width = sizeof(std::uint32_t);
    check(cudaMemcpy2DAsync(offsets.data(), width, column, step * width, width, offsets.size(), cudaMemcpyDefault,
                            result.stream.handle()),
          "reading the offsets of events");
    result.stream.synchronize();
  });
  return to_numpy(std::vector<std::int64_t>(offsets.begin(), offsets.end()));
}
#endif

}  // namespace

const api::Result& Arrays::result() const {
  if (is_pinned() && origin_.is_forked())
    throw ConfigError("this result was made on the GPU while the process forked, and only the parent can read it");
  return result_;
}

nb::tuple Arrays::layout() const {
  const api::Layout layout = result_.layout();
  std::vector<std::uint32_t> detids(layout.modules);
  for (std::uint32_t module = 0; module < layout.modules; ++module) detids[module] = layout.detid(module);
  return nb::make_tuple(copy_on_host({layout.channel_input, layout.channels, 2}),
                        copy_on_host({layout.channel_detid, layout.channels, 4}),
                        copy_on_host({detids.data(), detids.size(), 4}));
}

nb::object Arrays::device_offsets([[maybe_unused]] const std::string& product) const {
#if STRIPUNPACK_WITH_CUDA
  for (const api::ProductColumn& column : result_.columns(product, api::Memory::device)) {
    if (column.is_offsets && device_) return event_offsets(column.data, column.size - 1, result_.state(), *device_);
  }
#endif
  return nb::none();
}

nb::object Arrays::measured([[maybe_unused]] const std::string& column, [[maybe_unused]] std::uint32_t clusters,
                            [[maybe_unused]] const Calibrations& noise) const {
#if STRIPUNPACK_WITH_CUDA
  const api::Result::State& result = result_.state();
  const auto measure = [&]<class T>(T* MeasuredColumns::* member) {
    const Values values{
        .size = clusters, .value_bytes = sizeof(T), .code = nb::dlpack::dtype_code{nb::dtype<T>().code}};
    return make_on_device(values, result, device_.value(), [&](std::byte* array) {
      MeasuredColumns to{.capacity = clusters};
      to.*member = reinterpret_cast<T*>(array);
      const auto product =
          std::ranges::find_if(result.products, [](const auto& one) { return one.first == "clusters"; });
      const AnyView view = product->second->view(Place::device, result.stream);
      measure_on_device(std::any_cast<ClustersView>(view.typed), to, noise.conditions.get(), result.stream);
    });
  };
  if (column == "detid") return measure(&MeasuredColumns::detid);
  if (column == "size") return measure(&MeasuredColumns::size);
  if (column == "charge") return measure(&MeasuredColumns::charge);
  if (column == "barycenter") return measure(&MeasuredColumns::barycenter);
  if (column == "signal_to_noise") return measure(&MeasuredColumns::signal_to_noise);
#endif
  return nb::none();
}

std::vector<std::string> Arrays::column_names(const std::string& product) const {
  std::vector<std::string> names;
  for (const api::ProductColumn& column : result_.columns(product, memory())) names.emplace_back(column.name);
  return names;
}

nb::dict Arrays::columns(const std::string& product, const std::optional<std::string>& only) const {
  nb::dict arrays;
  std::optional<std::uint32_t> owned;  // the number of rows, where the device has only a bound
  bool is_owned = false;
  for (const api::ProductColumn& column : result().columns(product, memory())) {
    const std::size_t extra = column.is_offsets ? 1 : 0;
    // Up to the first offsets, each event has the same rows, and `column` gives those of the first.
    const std::size_t rows = is_owned ? column.size - extra : (column.size - extra) * result_.events();
    const Values values{column.data, (owned ? *owned : rows) + extra, column.value_bytes, column.row == "input"};
    is_owned = is_owned || column.is_offsets;
    const nb::str name(column.name.data(), column.name.size());
    const bool is_wanted = !only || column.name == only;
    if (is_wanted && !device_) arrays[name] = copy_on_host(values);
#if STRIPUNPACK_WITH_CUDA
    if (is_wanted && device_) arrays[name] = copy_on_device(values, result_.state(), *device_);
    if (column.name == only) break;
    if (column.is_offsets && device_) owned = last_offset(values, result_.state(), *device_);
#endif
  }
  return arrays;
}

}  // namespace stripunpack::python
