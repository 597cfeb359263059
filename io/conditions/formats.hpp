#pragma once

#include <functional>
#include <span>
#include <string>

#include "dataformats/conditions_tables.hpp"
#include "io/conditions/number_table.hpp"
#include "support/input_file.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

/// Reads a table of `fed channel detid pair`.
ConditionsTables read_cabling_table(const std::string& path);

/// Reads a table of `fed channel` and a value for each of its 256 strips, and calls `visit` for each row. `quantity`
/// is "noise" or "pedestal".
void read_channel_table(NumberTable& table, const std::string& quantity,
                        const std::function<void(std::int64_t, std::int64_t, std::span<const float>)>& visit);

/// Lays such a table over the pedestals in `tables`. Channels without cabling are passed over.
void read_pedestal_table(const std::string& path, ConditionsTables& tables);

/// Our own conditions file. docs/conditions.md gives its layout.
ConditionsTables read_hdf5_conditions(const std::string& path);
/// Writes the file, and commits it.
void write_hdf5_conditions(const ConditionsTables& tables, PendingFile& output);

/// Reads the layout of strip-cluster-toy's `stripcond.bin`, which has no pedestals.
ConditionsTables read_toy_conditions(const InputFile& file);

}  // namespace stripunpack
