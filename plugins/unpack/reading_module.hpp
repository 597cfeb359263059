#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "dataformats/raw_event.hpp"
#include "engine/component.hpp"
#include "plugins/unpack/fault_tally.hpp"
#include "plugins/unpack/unpack_config.hpp"
#include "plugins/unpack/unpacked.hpp"

namespace stripunpack {

/// What the modules that read FED buffers have in common. They make `Status`, and on request `Medians`. They tell the
/// user of the faults that they find: each reason once in the log, and all in the summary.
class ReadingModule : public Module {
 public:
  /// Checks each set of conditions against its first event with hits.
  void write(Batch& batch) override;
  void finish(Report& report) override;

 protected:
  void start_reading(Job& job, const UnpackConfig& config, bool follows_cabling = true);
  RawEvent& raw(Batch& batch) const { return batch.get(raw_); }
  void put(Batch& batch, Located located) const;
  /// Returns an instance's `produce`. The tally is kept for `finish`, which comes after the instances have gone.
  std::function<void(Batch&)> watch(const std::shared_ptr<FaultTally>& tally);

  std::string input_ = "source";
  std::optional<Backend> asked_backend_;
  Backend backend_{};

 private:
  const JobState* job_ = nullptr;
  bool checks_cabling_ = false;
  bool is_legacy_ = false;
  std::uint64_t uncabled_ = 0;
  Token<RawEvent> raw_;
  Token<ChannelLocs> locs_;
  Token<Status> status_;
  Token<Medians> medians_;
  std::vector<std::shared_ptr<const FaultTally>> tallies_;
  std::atomic<std::uint64_t> logged_ = 0;  ///< a bit for each reason
};

}  // namespace stripunpack
