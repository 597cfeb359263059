#pragma once

#include <span>
#include <string>

#include "io/conditions/provenance.hpp"
#include "io/import/choice.hpp"
#include "io/import/database.hpp"
#include "io/import/findings.hpp"

namespace stripunpack::dumps {

/// Throws a `ConfigError` if the choice names something that none of the databases has.
void check_choice(const Choice& choice, std::span<const Database> databases);

/// Finds the tag and the interval of each record, adds its payload, and narrows the runs to those of the interval.
/// Returns a line for each. Where that would take a guess, it throws a `ConfigError` that names the flag to add.
std::string read_database(const Database& database, const Choice& choice, Findings& findings, Provenance& provenance);

}  // namespace stripunpack::dumps
