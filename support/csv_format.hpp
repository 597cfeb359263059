#pragma once

#include "support/output_file.hpp"

namespace stripunpack {

/// The format of tables for spreadsheets. Its number is that of no other.
inline constexpr OutputFormat csv_format{255};

}  // namespace stripunpack
