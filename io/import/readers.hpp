#pragma once

#include <optional>
#include <string>

#include "io/import/findings.hpp"

// Every failure is a `FileError` with the place, or a `ConfigError` that names the flag which the file needs.

namespace stripunpack::dumps {

/// Reads any of CMSSW's dumps and logs. Returns false, having found nothing, if no line has their keywords.
/// `run` chooses among the blocks of a quality report.
bool read_text_dump(const std::string& path, Role role, std::optional<std::uint32_t> run, Findings& findings);

/// Reads a table of noise, pedestals, gains, tick marks or bad strips. Returns false if it may be a cabling table.
bool read_table(const std::string& path, Role role, Findings& findings);

/// Reads bad modules: a list of detids, or a table with the columns `detid` and `state`, as the report writes it.
/// Returns false, having found nothing, if it may be a table of strips.
bool read_module_list(const std::string& path, Findings& findings);

/// Reads the tree of `SiStripDB2Tree`, the gain tree `APVGain`, or a `readoutMap`.
void read_tree(const std::string& path, Findings& findings);

}  // namespace stripunpack::dumps
