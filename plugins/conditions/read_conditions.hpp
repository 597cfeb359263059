#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

/// Reads our HDF5 file, the toy layout (named `.bin`), or else a cabling table. Every failure is a `FileError`.
/// The values are not checked yet; `check_tables` does that.
ConditionsTables read_conditions(const std::string& path);

}  // namespace stripunpack
