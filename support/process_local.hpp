#pragma once

#include <unistd.h>

#include <memory>

namespace stripunpack {

/// Remembers the process in which it was made.
class Origin {
 public:
  /// Whether this is a child of `fork` of that process.
  bool is_forked() const { return ::getpid() != process_; }

 private:
  pid_t process_ = ::getpid();
};

/// Deletes an object only in the process that made it. A child of `fork` has none of the object's threads, and would
/// wait for them for ever.
struct DeleteUnlessForked : Origin {
  template <class T>
  void operator()(T* object) const {
    if (!is_forked()) delete object;
  }
};

template <class T>
using ProcessLocal = std::unique_ptr<T, DeleteUnlessForked>;

}  // namespace stripunpack
