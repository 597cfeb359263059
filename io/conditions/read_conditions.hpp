#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

/// Reads our HDF5 file, the toy layout (named `.bin`), or else a cabling table. Every failure is a `FileError`.
/// Conditions that cannot be meant are refused. Single values are not checked yet; `check_tables` does that.
ConditionsTables read_conditions(const std::string& path);

/// The same, but it also takes conditions that cannot be meant, so that `conditions import` can mend them.
ConditionsTables read_conditions_to_mend(const std::string& path);

/// Whether it is an SQLite file, which only `conditions import` and `conditions show` take.
bool is_database(const std::string& path);

}  // namespace stripunpack
