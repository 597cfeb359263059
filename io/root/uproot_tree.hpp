#pragma once

#include "io/root/root_io.hpp"

namespace stripunpack {

std::unique_ptr<RootTree> open_uproot_tree(const std::string& path, const std::vector<std::string>& names);

}  // namespace stripunpack
