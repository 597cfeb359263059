#pragma once

#include <string>
#include <string_view>

#include "pipeline/config.hpp"

namespace stripunpack {

/// Reads a pipeline. Throws a `ConfigError` with `origin` and the line, if the text is not one.
Config parse_config(const std::string& yaml, const std::string& origin);
Config read_config(const std::string& path);

/// Applies `NAME.KEY=VALUE`, where the value is YAML.
void apply_assignment(Config& config, std::string_view assignment);

/// Text that `parse_config` reads back as the same pipeline.
std::string to_yaml(const Config& config);

}  // namespace stripunpack
