#pragma once

#include <nanobind/nanobind.h>

#include "stripunpack/embed.hpp"

namespace stripunpack::python {

/// Adds what turns conditions into arrays and files, and arrays into conditions.
void bind_tables(nanobind::class_<api::Conditions>& conditions);

void bind_provenance(nanobind::module_& module);

}  // namespace stripunpack::python
