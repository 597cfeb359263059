#pragma once

#include <memory>

#include "io/results/result_file.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

/// A group for each table, with a dataset for each column and one of `offsets`.
std::unique_ptr<ResultFile> create_hdf5_file(const PendingFile& output, WriteSettings settings);

}  // namespace stripunpack
