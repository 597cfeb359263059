#pragma once

#include <optional>
#include <string>

#include "plugins/import/findings.hpp"

// Every failure is a `FileError` with the place, or a `ConfigError` that names the flag which the file needs.

namespace stripunpack::dumps {

/// Reads any of CMSSW's dumps and logs. Returns false, having found nothing, if the file may be a cabling table.
/// `run` chooses among the blocks of a quality report.
bool read_text_dump(const std::string& path, Role role, std::optional<std::uint32_t> run, Findings& findings);

/// Reads the tree of `SiStripDB2Tree`, or a `readoutMap`.
void read_tree(const std::string& path, Findings& findings);

}  // namespace stripunpack::dumps
