#pragma once

#include <nanobind/nanobind.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <thread>

namespace stripunpack::python {

/// Lets other threads run Python while this one works in the library.
class WithoutGil {
 public:
  WithoutGil() {
    ++working_;
    state_ = PyEval_SaveThread();
  }
  WithoutGil(const WithoutGil&) = delete;
  ~WithoutGil() {
    --working_;
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // An interpreter that has ended unwinds a daemon thread here. That would abort the process, so the thread stays.
      while (true) ::pause();
    }
  }

  /// Gives daemon threads a moment to leave the library, before the end of the process destroys its statics.
  static void wait_for_all() {
    for (int i = 0; i < 200 && working_ != 0; ++i) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }

 private:
  static inline std::atomic<int> working_ = 0;
  PyThreadState* state_;
};

template <class Work>
auto without_gil(Work work) {
  const WithoutGil released;
  return work();
}

}  // namespace stripunpack::python
