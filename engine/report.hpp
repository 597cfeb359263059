#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "support/errors.hpp"

namespace stripunpack {

/// What one component has counted.
struct Report {
  std::string name;
  /// Tells a writer that its output is not complete.
  bool job_has_failed = false;
  /// Set by a source that could not deliver all events, and passed on to the writers, which keep those that they got.
  bool input_is_partial = false;
  std::vector<std::pair<std::string, std::uint64_t>> counts;
  /// A component that went on after a finding, such as a difference, sets the job's exit status here.
  ExitStatus status = ExitStatus::done;

  /// Whether a writer that has written `events` is to give its file its name.
  bool keeps_output(std::uint64_t events) const { return input_is_partial ? events != 0 : !job_has_failed; }
  /// Adds to the count of that name.
  void add(std::string_view what, std::uint64_t count) {
    const auto found = std::ranges::find_if(counts, [&](const auto& entry) { return entry.first == what; });
    (found == counts.end() ? counts.emplace_back(what, 0) : *found).second += count;
  }
};

}  // namespace stripunpack
