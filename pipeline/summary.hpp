#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cuda_utils/pool.hpp"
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
  void add(std::string_view what, std::uint64_t count);
  /// 0 for a count that was never added to.
  std::uint64_t count(std::string_view what) const;
};

/// How a job went.
struct Summary {
  static constexpr int format_version = 1;

  std::string backend;
  std::string device;
  unsigned streams = 0;
  std::uint64_t batches = 0;
  std::uint64_t events = 0;
  double seconds = 0;
  std::vector<Report> reports;
  PoolStatistics host_memory;
  PoolStatistics device_memory;
  ExitStatus status = ExitStatus::done;
  /// What ended the job early; empty if nothing did.
  std::string error;

  /// Throws `std::out_of_range` if no component has that name.
  const Report& report(std::string_view name) const;
  std::string to_text() const;
  std::string to_json() const;
};

}  // namespace stripunpack
