#include <utility>

#include "cuda_utils/bus.hpp"
#include "cuda_utils/copy.hpp"
#include "cuda_utils/grid_copy.cuh"
#include "cuda_utils/launch.cuh"

namespace stripunpack {
namespace {

// Eight blocks keep 128 kB of loads in flight, which fills the bus beside the copy engine. A kernel alone needs more.
constexpr unsigned helping_blocks = 8;
constexpr unsigned lone_blocks = 16;
constexpr unsigned block_threads = 256;

__global__ void pull_kernel(std::byte* to, const std::byte* from, std::size_t bytes) {
  grid_copy(to, from, bytes, false);
}

}  // namespace

unsigned Bus::pulling_blocks(std::size_t bytes, const Stream& stream) {
  const std::scoped_lock lock(mutex_);
  const std::uint64_t turn = uploads_++;
  const auto is_unfinished = [&](std::size_t age) {
    const Upload& earlier = latest_[(turn + backlog - age) % backlog];
    const std::shared_ptr<Timeline> timeline = earlier.timeline.lock();
    return timeline && !timeline->has_passed(earlier.ticket);
  };
  const bool is_busy = is_unfinished(crowd);
  const bool has_backlog = is_unfinished(backlog);
  latest_[turn % backlog] = {stream.timeline(), stream.timeline()->take_ticket()};

  if (!has_backlog) return !is_busy && bytes < large_bytes && stream.timeline()->is_collecting() ? lone_blocks : 0;
  // Large blocks leave few pauses, and downloads little room. Either halves the kernels' share, and both end it.
  const int objections = (bytes >= large_bytes ? 1 : 0) + (turn < downloads_until_ ? 1 : 0);
  return objections == 0 || (objections == 1 && turn % 2 == 1) ? helping_blocks : 0;
}

void Bus::upload(DeviceSpan<std::byte> to, const std::byte* from, const Stream& stream) {
  if (const unsigned blocks = pulling_blocks(to.size, stream); blocks != 0) {
    launch(pull_kernel, {blocks, block_threads}, stream, to.data, from, to.size);
  } else {
    stripunpack::upload(to, {from, to.size}, to.size, stream);
  }
}

}  // namespace stripunpack
