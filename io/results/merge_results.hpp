#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "io/results/result_reader.hpp"

namespace stripunpack {

using OpenResults = std::function<std::unique_ptr<ResultReader>(const std::string& path)>;

/// Whether the notes call the file complete. Throws a `FileError` unless it is a result that this program reads.
bool is_complete_result(const std::string& path, ResultReader& reader);

/// Writes the events of all `inputs` to `output`, and closes that. They are checked before the first is copied, and
/// only one is open at a time. Returns how many events there were.
std::uint64_t merge_results(std::span<const std::string> inputs, const OpenResults& open,
                            std::unique_ptr<ResultFile> output);

}  // namespace stripunpack
