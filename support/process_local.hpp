#pragma once

#include <unistd.h>

#include <memory>

namespace stripunpack {

/// Deletes an object only in the process that made it. A child of `fork` has none of the object's threads, and would
/// wait for them for ever.
struct DeleteUnlessForked {
  pid_t owner = ::getpid();

  bool is_forked() const { return ::getpid() != owner; }
  template <class T>
  void operator()(T* object) const {
    if (!is_forked()) delete object;
  }
};

template <class T>
using ProcessLocal = std::unique_ptr<T, DeleteUnlessForked>;

}  // namespace stripunpack
