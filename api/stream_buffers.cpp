// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "api/stream_buffers.cpp"
#include <hwy/foreach_target.h>
// These must come after foreach_target.h.
#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <array>
#include <cstring>

#include "api/stream_buffers.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::uint8_t, cache_line> bytes;

HWY_INLINE void stream_line(const std::uint8_t* from, std::uint8_t* to) {
  for (std::size_t i = 0; i < cache_line; i += hn::Lanes(bytes)) hn::Stream(hn::LoadU(bytes, from + i), bytes, to + i);
}

/// Goes through the cache lines of all buffers, ahead of the copy.
class Prefetcher {
 public:
  explicit Prefetcher(std::span<const HostBuffer> buffers) : next_(buffers.begin()), last_(buffers.end()) {}

  HWY_INLINE void step() {
    while (left_ <= 0) {
      if (next_ == last_) return;
      line_ = next_->bytes;
      left_ = next_->fragment.is_present() ? next_->fragment.size : 0;
      ++next_;
    }
    __builtin_prefetch(line_, 0, 2);
    line_ += cache_line;
    left_ -= cache_line;
  }

 private:
  std::span<const HostBuffer>::iterator next_;
  std::span<const HostBuffer>::iterator last_;
  const std::uint8_t* line_ = nullptr;
  std::int64_t left_ = 0;
};

void stream_buffers(std::span<const HostBuffer> buffers, std::uint8_t* to) {
  constexpr int lines_ahead = 64;
  Prefetcher ahead(buffers);
  for (int i = 0; i < lines_ahead; ++i) ahead.step();
  for (const auto& [from, fragment] : buffers) {
    if (!fragment.is_present()) continue;
    std::uint32_t done = 0;
    for (; done + cache_line <= fragment.size; done += cache_line) {
      ahead.step();
      stream_line(from + done, to + fragment.offset + done);
    }
    if (done == fragment.size) continue;
    ahead.step();
    std::array<std::uint8_t, cache_line> rest{};
    std::memcpy(rest.data(), from + done, fragment.size - done);
    stream_line(rest.data(), to + fragment.offset + done);
  }
  hwy::FlushStream();
}

}  // namespace
}  // namespace stripunpack::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack {

HWY_EXPORT(stream_buffers);

void stream_buffers(std::span<const HostBuffer> buffers, std::uint8_t* to) {
  HWY_DYNAMIC_DISPATCH(stream_buffers)(buffers, to);
}

}  // namespace stripunpack
#endif
