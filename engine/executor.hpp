#pragma once

#include <exception>
#include <functional>
#include <set>
#include <vector>

#include "engine/sequence.hpp"

namespace stripunpack {

/// A stream with an instance of each module, and the batch that is passing through them. No thread waits for the GPU:
///
///     begin ─▶ (the watcher sees the stream reach its mark) ⇄ a step further ─▶ done
///
/// In each step the modules so far produce, and the next ones acquire, up to the first that needs something on the host
/// that is not there yet. A batch that has failed waits for its stream too, so nothing is freed that the GPU still
/// reads.
class Executor {
 public:
  /// Runs a task on some thread.
  using Dispatch = std::function<void(std::function<void()>)>;

  /// A stream with a GPU needs a `watcher`. Later steps run on the watcher's thread, unless `dispatch` hands them on.
  Executor(const Sequence& sequence, const Stream& stream, StreamWatcher* watcher, Dispatch dispatch = {});

  Batch& batch() { return batch_; }
  /// The batch's first failure, or null.
  const std::exception_ptr& failure() const { return failure_; }

  /// Lets `load` fill the batch, which must be clear, and takes the first step. The products in `fetched` are brought
  /// to the host; that set must live until the batch is done.
  void begin(const std::function<void(Batch&)>& load, const std::set<std::size_t>& fetched) noexcept;
  /// Takes the other steps, and then calls `done`, perhaps at once. `done` may destroy the executor.
  void complete(std::function<void()> done);
  /// The same on the calling thread, which sleeps in between. It needs no watcher.
  void complete();

  /// False if `work` throws, which makes the batch fail.
  template <class Work>
  bool attempt(Work work) noexcept {
    try {
      work();
      return true;
    } catch (...) {
      if (!failure_) failure_ = std::current_exception();
      return false;
    }
  }

 private:
  struct Stage {
    const Member* member;
    ModuleInstance instance;
  };

  bool start_waiting();
  void take_step();
  void produce();
  void acquire();

  Batch batch_;
  Stream held_memory_;
  StreamWait wait_;
  std::unique_ptr<Timer> timer_;
  StreamWatcher* watcher_;
  Dispatch dispatch_;
  std::vector<Stage> stages_;
  std::vector<std::size_t> host_room_;  ///< for each product, the pinned bytes that it gets; they grow with the events

  const std::set<std::size_t>* fetched_ = nullptr;
  std::size_t acquired_ = 0;  ///< of the stages, like the next
  std::size_t produced_ = 0;
  bool has_queued_work_ = false;
  std::exception_ptr failure_;
  std::function<void()> done_;
};

}  // namespace stripunpack
