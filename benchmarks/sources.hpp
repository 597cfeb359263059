#pragma once

#include <vector>

#include "benchmarks/workload.hpp"
#include "engine/component.hpp"
#include "pipeline/options.hpp"

namespace stripunpack::bench {

/// Delivers the workload's events from memory without end. An event's `event` is its number in the workload.
class RotatingSource final : public Source {
 public:
  /// If `is_staged`, each batch is ready in the stream's host memory. Otherwise it is gathered from pageable buffers.
  RotatingSource(const Workload& work, bool is_staged, const Batching& batching)
      : work_(work), is_staged_(is_staged), events_each_(batching.events_for(work.bytes_per_event())) {}

  void start(Job& job) override;
  Claim claim(Quota most) override;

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
  explicit RotationFile(const Workload& work);
  ~RotationFile();
  RotationFile(const RotationFile&) = delete;
  RotationFile& operator=(const RotationFile&) = delete;

  const std::string& path() const { return path_; }
  std::size_t events() const { return events_; }

 private:
  std::string path_;
  std::size_t events_;
};

}  // namespace stripunpack::bench
