#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

/// The summary that `conditions show` prints. The tables must have passed `check_tables`.
std::string describe_conditions(const ConditionsTables& tables);

}  // namespace stripunpack
