#pragma once

#include <cstddef>
#include <span>
#include <type_traits>

#include "cuda_utils/memory.hpp"

// Asynchronous copies. Counts are in elements; one that does not fit throws `std::length_error` and copies nothing.
// The host side must stay as it is until the stream has finished, which pool memory of that stream does by itself.

namespace stripunpack {

/// Rows that are packed on the host, and begin every `device_pitch` elements on the device.
struct Pitched {
  std::size_t width;
  std::size_t height;
  std::size_t device_pitch;

  std::size_t host_elements() const { return width * height; }
  std::size_t device_elements() const { return height == 0 ? 0 : ((height - 1) * device_pitch) + width; }
};

namespace detail {

struct CopySides {
  Place destination;
  void* to;
  const void* from;
  std::size_t host_elements;
  std::size_t device_elements;
  std::size_t element_bytes;
};

void copy(const CopySides& sides, const Pitched& shape, const Stream& stream);
void zero(void* device_address, std::size_t bytes, const Stream& stream);

}  // namespace detail

template <class T>
void upload(DeviceSpan<T> to, std::type_identity_t<std::span<const T>> from, Pitched shape, const Stream& stream) {
  detail::copy(detail::CopySides{Place::device, to.data, from.data(), from.size(), to.size, sizeof(T)}, shape, stream);
}

template <class T>
void upload(DeviceSpan<T> to, std::type_identity_t<std::span<const T>> from, std::size_t count, const Stream& stream) {
  upload(to, from, Pitched{count, 1, count}, stream);
}

template <class T>
void download(std::type_identity_t<std::span<T>> to, DeviceSpan<T> from, Pitched shape, const Stream& stream) {
  detail::copy(detail::CopySides{Place::host, to.data(), from.data, to.size(), from.size, sizeof(T)}, shape, stream);
}

template <class T>
void download(std::type_identity_t<std::span<T>> to, DeviceSpan<T> from, std::size_t count, const Stream& stream) {
  download(to, from, Pitched{count, 1, count}, stream);
}

template <class T>
void zero(DeviceSpan<T> elements, const Stream& stream) {
  detail::zero(elements.data, elements.size * sizeof(T), stream);
}

}  // namespace stripunpack
