#pragma once

#include "dataformats/conditions_tables.hpp"
#include "support/input_file.hpp"

namespace stripunpack {

/// Reads the layout of strip-cluster-toy's `stripcond.bin`, which has no pedestals.
ConditionsTables read_toy_conditions(const InputFile& file);

}  // namespace stripunpack
