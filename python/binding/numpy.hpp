#pragma once

#include <nanobind/ndarray.h>

#include <span>
#include <vector>

namespace stripunpack::python {

namespace nb = nanobind;

/// An argument that is a flat array on the host.
template <class T>
using Given = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

template <class T>
std::span<const T> span_of(const nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>& array) {
  return {array.data(), array.size()};
}

/// A read-only array of `values`, which `owner` keeps alive.
template <class T>
nb::object to_numpy(std::span<const T> values, const nb::capsule& owner) {
  return nb::ndarray<nb::numpy, const T>(values.data(), {values.size()}, owner).cast(nb::rv_policy::reference);
}

template <class T>
nb::object to_numpy(std::vector<T>& values, const nb::capsule& owner) {
  // Memory that was used before may be far larger.
  if (values.capacity() > 4 * values.size()) values.shrink_to_fit();
  values.reserve(1);  // NumPy would make a writable array of a null address
  return to_numpy(std::span<const T>(values), owner);
}

/// One that owns `values`, and nothing else.
template <class T>
nb::object to_numpy(std::vector<T> values) {
  auto* owned = new std::vector<T>(std::move(values));
  return to_numpy(*owned, nb::capsule(owned, [](void* held) noexcept { delete static_cast<std::vector<T>*>(held); }));
}

}  // namespace stripunpack::python
