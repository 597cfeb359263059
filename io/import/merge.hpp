#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"
#include "io/import/findings.hpp"

namespace stripunpack::dumps {

struct Merged {
  ConditionsTables tables;
  /// For people: how much of the cabled detector has each quantity, and what stands in for the rest.
  std::string coverage;
};

/// Lays the values of the modules out by the cabling, in the order of FED and channel. The tables are checked.
Merged merge(const Findings& findings);

}  // namespace stripunpack::dumps
