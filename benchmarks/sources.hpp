#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <vector>

#include "benchmarks/workload.hpp"
#include "engine/component.hpp"
#include "io/raw/event_writer.hpp"
#include "pipeline/options.hpp"

namespace stripunpack::bench {

/// Delivers the workload's events from memory without end. An event's `event` is its number in the workload.
class RotatingSource final : public Source {
 public:
  /// If `is_staged`, each batch is ready in the stream's host memory. Otherwise it is gathered from pageable buffers.
  RotatingSource(const Workload& work, bool is_staged, const Batching& batching)
      : work_(work), is_staged_(is_staged), events_each_(batching.events_for(work.bytes_per_event())) {}

  void start(Job& job) override {
    raw_ = job.produces<RawEvent>();
    rotation_events_ = round_up(work_.events_in(Workload::rotation_bytes), events_each_);
    const Stream stream = job.context().make_stream();
    for (std::size_t i = 0; i < rotation_events_; ++i) {
      if (!is_staged_) pageable_.push_back(work_.events()[i % work_.events().size()]);
      if (is_staged_ && i % events_each_ == 0)
        staged_.push_back(gather_events(work_.events(), i, events_each_, stream));
    }
  }

  Claim claim(Quota most) override {
    // Only whole batches are staged.
    const std::uint64_t first = delivered_ % rotation_events_;
    const std::uint64_t count = std::min(most.events, events_each_ - (first % events_each_));
    const auto load = [this, first, count, index = std::exchange(delivered_, delivered_ + count)](Batch& batch) {
      for (std::uint64_t i = 0; i < count; ++i) batch.events.push_back({.index = index + i, .event = first + i});
      if (is_staged_ && count == events_each_) {
        batch.put(raw_, staged_[first / events_each_]);
      } else {
        batch.put(raw_, gather_events(is_staged_ ? work_.events() : pageable_, first, count, batch.stream()));
      }
    };
    return {count, load, static_cast<std::uint64_t>(static_cast<double>(count) * work_.bytes_per_event())};
  }

 private:
  const Workload& work_;
  bool is_staged_;
  std::size_t events_each_;
  Token<RawEvent> raw_;
  std::size_t rotation_events_ = 0;
  std::vector<RawEvent> staged_;
  std::vector<FedBuffers> pageable_;
  std::uint64_t delivered_ = 0;
};

/// An FRD file of a rotation of the workload's events, numbered likewise. It is removed with this object.
class RotationFile {
 public:
  explicit RotationFile(const Workload& work)
      : path_(std::filesystem::temp_directory_path() / fmt::format("stripunpack-bench-{}.raw", ::getpid())),
        // Whole turns of the workload, so that the numbers go on from the end of the file to its start.
        events_(round_up(work.events_in(Workload::rotation_bytes), work.events().size())) {
    EventWriter writer(path_, false);
    for (std::uint64_t i = 0; i < events_; ++i) {
      std::vector<FedData> feds;
      for (const auto& [id, bytes] : work.events()[i % work.events().size()]) feds.push_back({id, bytes});
      writer.write({.run = 1, .lumi = 1, .event = i}, feds);
    }
    writer.commit();
  }

  ~RotationFile() {
    std::error_code ignored;
    std::filesystem::remove(path_, ignored);
  }

  RotationFile(const RotationFile&) = delete;
  RotationFile& operator=(const RotationFile&) = delete;

  const std::string& path() const { return path_; }
  std::size_t events() const { return events_; }

 private:
  std::string path_;
  std::size_t events_;
};

}  // namespace stripunpack::bench
