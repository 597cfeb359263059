#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

/// How far a queue of work has come. A ticket stands for all work queued before it was taken.
///
/// Taking and testing a ticket costs no call to the driver: tickets pass whenever anyone sees the queue empty, which
/// the scheduler does once an event anyway. This base class is the queue of a job without a GPU, and is always empty.
class Timeline {
 public:
  using Ticket = std::uint64_t;

  Timeline();
  virtual ~Timeline() = default;
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;

  /// Timelines are numbered as they are made.
  std::size_t number() const { return number_; }

  Ticket take_ticket() noexcept { return ++issued_; }
  bool has_passed(Ticket ticket) const noexcept { return passed_ >= ticket; }

  /// Whether the queue is empty now. Throws if its work has failed.
  bool poll() {
    const Ticket newest = issued_;
    if (!query()) return false;
    pass(newest);
    return true;
  }

  /// Blocks until the queue is empty. Throws if its work has failed.
  void wait() {
    const Ticket newest = issued_;
    synchronize();
    pass(newest);
  }

  /// Notes the work that is queued now. One thread at a time sets and tests the mark.
  void set_mark() {
    marked_ = issued_;
    record_mark();
  }

  /// Whether that work has finished. Throws if it has failed.
  bool has_reached_mark() {
    if (!query_mark()) return false;
    pass(marked_);
    return true;
  }

  /// The CUDA stream, if there is one.
  virtual CUstream_st* handle() const { return nullptr; }
  /// Makes the queue's device the calling thread's current one.
  virtual void select_device() const {}

 private:
  virtual bool query() { return true; }
  virtual void synchronize() {}
  /// Only a queue that others add to must tell its mark from its end.
  virtual void record_mark() {}
  virtual bool query_mark() { return query(); }

  void pass(Ticket ticket) noexcept {
    Ticket known = passed_;
    while (known < ticket && !passed_.compare_exchange_weak(known, ticket)) {
    }
  }

  std::size_t number_;
  Ticket marked_ = 0;
  std::atomic<Ticket> issued_ = 0;
  std::atomic<Ticket> passed_ = 0;
};

}  // namespace stripunpack
