#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/results/result_reader.hpp"

namespace stripunpack {

using OpenResults = std::function<std::unique_ptr<ResultReader>(const std::string& path)>;

/// Writes the events of all `inputs` to `output`, and closes that. They are checked before the first is copied, and
/// only one is open at a time. Returns how many events there were.
std::uint64_t merge_results(std::span<const std::string> inputs, const OpenResults& open,
                            std::unique_ptr<ResultFile> output);

}  // namespace stripunpack
