#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <vector>

#include "api/result.hpp"
#include "python/binding/measures.hpp"
#include "support/process_local.hpp"

namespace stripunpack::python {

namespace nb = nanobind;

/// A result, from which arrays are made. The blocks of a result are sized for the worst case, so each array
/// is a copy with memory of its own: keeping it keeps nothing else.
class Arrays {
 public:
  /// The arrays are on `device` if one is given.
  Arrays(api::Result result, std::optional<int> device) : result_(std::move(result)), device_(device) {}

  /// Throws in a child of `fork`, if the result is in pinned memory.
  const api::Result& result() const;
  /// Whether the arrays are copied from pinned memory.
  bool is_pinned() const { return !device_ && result_.state().stream.has_gpu(); }
  /// The input and the detid of each channel, and the detid of each module; always on the host.
  nb::tuple layout() const;
  std::vector<std::string> column_names(const std::string& product) const;
  /// The columns of a product, or `only` one of them, by name, with the rows of all events.
  nb::dict columns(const std::string& product, const std::optional<std::string>& only) const;
  /// Where each event's digis or clusters begin in a product on the device, as an array on the host; else `None`.
  nb::object device_offsets(const std::string& product) const;
  /// One of the `MeasuredColumns` of the product "clusters" on the device, which has that many.
  nb::object measured(const std::string& column, std::uint32_t clusters, const Calibrations& noise) const;

 private:
  api::Memory memory() const { return device_ ? api::Memory::device : api::Memory::host; }

  api::Result result_;
  std::optional<int> device_;
  Origin origin_;
};

}  // namespace stripunpack::python
