#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/import/merge.hpp"

namespace stripunpack::dumps {

struct Input {
  std::string path;
  Role role;
};

/// Reads the files in order, and merges them. The coverage begins with what each file gave.
Merged import_conditions(std::span<const Input> inputs, std::optional<std::uint32_t> run);

}  // namespace stripunpack::dumps
