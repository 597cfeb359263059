#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

struct KernelLaunch;

/// How far a queue of work has come. A ticket stands for all work queued before it was taken.
///
/// Taking and testing a ticket costs no call to the driver: tickets pass whenever anyone sees the queue empty or its
/// mark reached, which an executor does once a batch anyway. This base class is the queue of a job without a GPU, and
/// is always empty.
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

  /// Has the next mark do `*sum += *number`, in device memory. A kernel of its own would cost more than a small batch
  /// can spare.
  virtual void add_at_mark(std::uint64_t* /*sum*/, const std::uint32_t* /*number*/) {}

  /// Whether the marked work has finished. It may never say so if the work has failed; `poll` tells that.
  bool has_reached_mark() {
    if (!query_mark()) return false;
    pass(marked_);
    return true;
  }

  /// The CUDA stream, if there is one, to queue work on.
  CUstream_st* handle() {
    flush();
    return id();
  }
  /// The same, but perhaps without the launches that are being collected.
  virtual CUstream_st* id() const { return nullptr; }

  virtual void launch(const KernelLaunch& /*launch*/) {}
  /// Until the next mark, kernels are held back, so that they can go to the GPU as one graph.
  virtual void collect_launches() {}
  virtual bool is_collecting() const { return false; }
  /// Launches those now.
  virtual void flush() {}
  /// After this a borrowed stream is never touched again, although the pools may still ask how far its work has come.
  virtual void give_back() noexcept {}
  /// Makes the queue's device the calling thread's current one.
  virtual void select_device() const {}

 private:
  virtual bool query() { return true; }
  virtual void synchronize() {}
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
