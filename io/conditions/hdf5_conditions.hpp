#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"
#include "support/output_file.hpp"

// Our own conditions file. docs/conditions.md gives its layout.

namespace stripunpack {

ConditionsTables read_hdf5_conditions(const std::string& path);

/// Writes the file, and commits it.
void write_hdf5_conditions(const ConditionsTables& tables, PendingFile& output);

}  // namespace stripunpack
