#include "benchmarks/sources.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "io/raw/event_writer.hpp"

namespace stripunpack::bench {

void RotatingSource::start(Job& job) {
  raw_ = job.produces<RawEvent>();
  rotation_events_ = round_up(work_.events_in(Workload::rotation_bytes), events_each_);
  const Stream stream = job.context().make_stream();
  for (std::size_t i = 0; i < rotation_events_; ++i) {
    if (!is_staged_) pageable_.push_back(work_.events()[i % work_.events().size()]);
    if (is_staged_ && i % events_each_ == 0) staged_.push_back(gather_events(work_.events(), i, events_each_, stream));
  }
}

Source::Claim RotatingSource::claim(Quota most) {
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

RotationFile::RotationFile(const Workload& work)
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

RotationFile::~RotationFile() {
  std::error_code ignored;
  std::filesystem::remove(path_, ignored);
}

}  // namespace stripunpack::bench
