#pragma once

#include "engine/plugin.hpp"
#include "io/results/result_file.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

using CreateResultFile = std::unique_ptr<ResultFile> (*)(const PendingFile& output, WriteSettings settings);

/// Adds a module that writes the tables of described products. `hdf5` and `root` differ only in how they create the
/// file.
void add_result_module(Plugin& plugin, const std::string& type, const std::string& help, OutputFormat format,
                       CreateResultFile create, unsigned default_compression);

}  // namespace stripunpack
