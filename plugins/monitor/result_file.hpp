#pragma once

#include <string>

#include "plugins/monitor/result.hpp"
#include "plugins/monitor/verdict.hpp"

namespace stripunpack::monitor {

inline constexpr int result_format_version = 1;

/// Equal results give equal text. The verdict is never read back, because it follows from the counts.
std::string to_json(const Result& result, const Verdict& verdict);

/// Whether a file is named as JSON, or begins as JSON does and so as no file of raw events.
bool looks_like_result(const std::string& path);

/// Throws a `FileError` that names the file and the cause.
Result read_result(const std::string& path);

}  // namespace stripunpack::monitor
