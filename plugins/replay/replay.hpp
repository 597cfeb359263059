#pragma once

#include <atomic>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "dataformats/raw_event.hpp"
#include "pipeline/component.hpp"
#include "plugins/replay/event_file.hpp"

namespace stripunpack {

/// The source that reads files. Each batch is read straight into the block that is uploaded.
class Replay final : public Source {
 public:
  void declare(Parameters& parameters) override;
  void start(Job& job) override;
  Claim claim(std::uint64_t most) override;
  void finish(Report& report) override;

 private:
  const StoredEvent* peek();
  void load(const std::vector<StoredEvent>& events, Batch& batch);

  std::vector<std::string> paths_;
  Token<RawEvent> raw_;

  std::size_t opened_ = 0;
  std::unique_ptr<EventFile> file_;
  std::optional<StoredEvent> next_;
  std::uint64_t found_ = 0;
  /// What stands in the way of `next_`. It is thrown once the events before it have been claimed.
  std::exception_ptr failure_;

  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> repeats_ = 0;
  std::atomic<std::uint64_t> skipped_ = 0;
  std::atomic<std::uint64_t> incomplete_ = 0;
};

}  // namespace stripunpack
