#pragma once

#include "io/root/root_io.hpp"

namespace stripunpack {

std::unique_ptr<RootTree> open_root_tree(const std::string& path, const std::vector<std::string>& names);
std::unique_ptr<ResultFile> create_root_results(const PendingFile& output, WriteSettings settings);
std::unique_ptr<ResultReader> open_root_results(const std::string& path);

}  // namespace stripunpack
