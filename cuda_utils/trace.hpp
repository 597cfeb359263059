#pragma once

namespace stripunpack {

/// A named NVTX range on the calling thread, for profilers. It costs next to nothing when none is attached.
class TraceRange {
 public:
  explicit TraceRange(const char* name);
  ~TraceRange();  // NOLINT(performance-trivially-destructible): it is trivial only without CUDA
  TraceRange(const TraceRange&) = delete;
  TraceRange& operator=(const TraceRange&) = delete;
};

}  // namespace stripunpack
