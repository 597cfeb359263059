#pragma once

#include <cstdint>
#include <string>

namespace stripunpack {

enum class OutputFormat : std::uint8_t { raw_events, hdf5, root, json, html };

/// Throws a `ConfigError` for the name `-`, and for an extension that stands for another format. One that stands for
/// none will do for all.
void require_output_name(const std::string& path, OutputFormat format);

}  // namespace stripunpack
