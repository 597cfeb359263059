#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "dataformats/conditions.hpp"

namespace stripunpack::python {

/// The conditions that some clusters were made with.
struct Calibrations {
  std::shared_ptr<const Conditions> conditions;
};

/// The columns that are computed from others, on the host.
void bind_measures(nanobind::module_& module);

}  // namespace stripunpack::python
