#pragma once

#include <optional>
#include <span>
#include <string>

#include "plugins/monitor/changes.hpp"
#include "plugins/monitor/result.hpp"
#include "plugins/monitor/verdict.hpp"

namespace stripunpack::monitor {

inline constexpr int result_format_version = 2;

/// Equal results give equal text. The verdict and the changes are never read back, because they follow from counts.
std::string to_json(const MonitorResult& result, const Verdict& verdict, const std::optional<Changes>& changes = {});

/// Whether a file has the extension .json or starts like JSON, which no file of raw events does.
bool looks_like_result(const std::string& path);

/// Reads and merges them. Throws a `FileError` or a `ConfigError` that names the file and the cause.
MonitorResult read_results(std::span<const std::string> paths);

}  // namespace stripunpack::monitor
