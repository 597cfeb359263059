#pragma once

#include <string>
#include <vector>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

/// Throws a `FileError` if nobody can have meant these conditions: most live strips have no noise, or the median gain
/// is far from 1. The tables must have the right sizes.
///
/// Call it on whole conditions as they come from a user. A region that is cut from them may well be dead.
void check_plausible(const ConditionsTables& tables);

/// Throws a `FileError` that begins with `what`, if there are gains and their median is far from 1.
void check_median_gain(std::vector<float> gains, const std::string& what);

}  // namespace stripunpack
