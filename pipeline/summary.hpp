#pragma once

#include "cuda_utils/pool.hpp"
#include "dataformats/event_id.hpp"
#include "engine/report.hpp"

namespace stripunpack {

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

  /// Records the exception that is being handled, unless an earlier one has been.
  void record_error(const std::vector<EventId>& failed = {});
  std::string to_text() const;
  std::string to_json() const;
};

}  // namespace stripunpack
