#pragma once

// What a CMSSW module needs beside embed.hpp, and that needs nothing of the framework.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <variant>

#include "embed.hpp"

namespace stripunpack::api {

/// The parameters of a `SiStripClusterizerFromRaw`, and those of its sets `Clusterizer` and `Algorithms`, by their own
/// names. Integers are given as doubles, and `clusterChargeCut` as its `value`.
using CmsswParameters = std::map<std::string, std::variant<bool, double, std::string>>;

/// The settings of the `cluster` step that stand for them. One that is not given keeps our default.
///
/// Throws a `ConfigError` for an unknown name, and for a value that asks for something that we do not do.
Settings settings_from_cmssw(const CmsswParameters& parameters);

/// Appends the line that `stripunpack dump clusters` prints for a cluster.
void append_cluster_line(std::string& text, std::uint64_t event, std::uint32_t detid, std::uint32_t first_strip,
                         std::span<const std::uint8_t> amplitudes);

}  // namespace stripunpack::api
