#pragma once

#include <memory>
#include <mutex>
#include <vector>

namespace stripunpack {

/// Hands out objects that return to it when nobody holds them, with their contents. Large buffers are kept so, because
/// the first touch of fresh memory costs more than a copy. It is safe from any thread, and must outlive what it gives.
template <class T>
class Recycler {
 public:
  std::shared_ptr<T> take() {
    std::unique_lock lock(mutex_);
    if (free_.empty()) free_.push_back(std::make_unique<T>());
    T* const taken = free_.back().release();
    free_.pop_back();
    lock.unlock();
    return {taken, [this](T* returned) {
              const std::scoped_lock returning(mutex_);
              free_.emplace_back(returned);
            }};
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<T>> free_;
};

}  // namespace stripunpack
