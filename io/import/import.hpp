#pragma once

#include <span>
#include <string>

#include "dataformats/conditions_tables.hpp"
#include "io/conditions/provenance.hpp"
#include "io/import/choice.hpp"
#include "io/import/findings.hpp"

namespace stripunpack::dumps {

struct FileToImport {
  std::string path;
  Role role;
};

struct MergedConditions {
  ConditionsTables tables;
  /// A report of how much of the cabled detector has each quantity, and what is used where it is missing.
  std::string coverage;
  Provenance provenance;
};

/// Lays the values of the modules out by the cabling, in the order of FED and channel. The tables are checked.
MergedConditions merge(const Findings& findings);

/// Reads the files in order, and merges them. The provenance says what each file gave.
MergedConditions import_conditions(std::span<const FileToImport> inputs, const Choice& choice);

}  // namespace stripunpack::dumps
