#pragma once

#include <string>

#include "plugins/monitor/result.hpp"
#include "plugins/monitor/verdict.hpp"

namespace stripunpack::monitor {

inline constexpr int result_format_version = 1;

/// Equal results give equal text. The verdict is never read back, because it follows from the counts.
std::string to_json(const MonitorResult& result, const Verdict& verdict);

/// Whether a file has the extension .json or starts like JSON, which no file of raw events does.
bool looks_like_result(const std::string& path);

/// Throws a `FileError` that names the file and the cause.
MonitorResult read_result(const std::string& path);

}  // namespace stripunpack::monitor
