#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/import/merge.hpp"

namespace stripunpack::dumps {

struct FileToImport {
  std::string path;
  Role role;
};

/// Reads the files in order, and merges them. The coverage begins with what each file gave.
MergedConditions import_conditions(std::span<const FileToImport> inputs, std::optional<std::uint32_t> run);

}  // namespace stripunpack::dumps
