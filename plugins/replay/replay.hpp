#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "dataformats/raw_event.hpp"
#include "engine/component.hpp"
#include "io/raw/event_input.hpp"
#include "plugins/replay/all_feds.hpp"

namespace stripunpack {

/// The source that reads files. Each batch is read straight into the block that is uploaded.
class Replay final : public Source {
 public:
  void declare(Parameters& parameters) override;
  void start(Job& job) override;
  Claim claim(Quota most) override;
  void finish(Report& report) override;

 private:
  const StoredEvent* peek();
  void load(const std::vector<StoredEvent>& events, std::size_t room, Batch& batch);

  InputOptions options_;
  bool gives_all_feds_ = false;
  Token<RawEvent> raw_;
  Token<AllFeds> all_feds_;

  std::optional<EventInput> input_;
  std::optional<StoredEvent> next_;
  /// What stands in the way of `next_`. It is thrown once the events before it have been claimed.
  std::exception_ptr failure_;
  bool has_thrown_ = false;

  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> repeats_ = 0;
  std::atomic<std::uint64_t> skipped_ = 0;
  std::atomic<std::uint64_t> incomplete_ = 0;
  /// Events lost to a file that was cut under us. The search for the next one reports that, unless these were the last.
  std::atomic<std::uint64_t> cut_off_ = 0;
  std::string cut_;
};

}  // namespace stripunpack
