#pragma once

#include <memory>
#include <string>

#include "io/results/result_reader.hpp"

namespace stripunpack {

std::unique_ptr<ResultReader> open_hdf5_results(const std::string& path);

}  // namespace stripunpack
