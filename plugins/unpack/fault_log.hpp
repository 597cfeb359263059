#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

#include "pipeline/batch.hpp"
#include "pipeline/summary.hpp"
#include "plugins/unpack/fault_tally.hpp"

namespace stripunpack {

/// Tells the user of the faults that one module's streams find: each reason once in the log, and all in the summary.
class FaultLog {
 public:
  /// The tally must live until `report`.
  void watch(const FaultTally& tally) { tallies_.push_back(&tally); }
  /// Call it when the batch's stream has finished. Safe from any stream.
  void log_new_reasons(FaultTally& tally, const Batch& batch);
  void report(Report& report) const;

 private:
  std::vector<const FaultTally*> tallies_;
  std::atomic<std::uint64_t> logged_ = 0;
};

}  // namespace stripunpack
