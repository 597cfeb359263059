#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

/// A summary for people, of tables that have passed `check_tables`.
std::string describe_conditions(const ConditionsTables& tables);

}  // namespace stripunpack
