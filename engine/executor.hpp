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

 private:
  struct Stage {
    const Member* member;
    ModuleInstance instance;
  };

  template <class Work>
  bool attempt(Work work) noexcept;
  void resume(const std::exception_ptr& stream_error);
  void produce();
  void acquire();

  Batch batch_;
  StreamWatcher* watcher_;
  Dispatch dispatch_;
  std::vector<Stage> stages_;

  const std::set<std::size_t>* fetched_ = nullptr;
  std::size_t acquired_ = 0;  ///< of the stages, like the next
  std::size_t produced_ = 0;
  bool has_queued_work_ = false;
  std::exception_ptr failure_;
  std::function<void()> done_;
};

}  // namespace stripunpack
