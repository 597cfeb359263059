#include <algorithm>
#include <array>

#include "cuda_utils/copy.hpp"
#include "cuda_utils/launch.cuh"
#include "cuda_utils/narrowed_offsets.hpp"
#include "support/past_cache.hpp"

namespace stripunpack {
namespace {

using Group = NarrowedOffsets::Group;
constexpr unsigned groups_per_block = 8;

/// A thread for each offset. The last one is repeated to the end of its group.
__global__ void narrow_kernel(const std::uint32_t* offsets, std::uint32_t count, Group* groups) {
  const std::uint32_t group = (blockIdx.x * groups_per_block) + (threadIdx.x / Group::size);
  const std::uint32_t place = threadIdx.x % Group::size;
  const std::uint32_t begin = group * Group::size;
  if (begin >= count) return;
  if (place == 0) groups[group].first = offsets[begin];
  groups[group].past_first[place] = offsets[std::min(begin + place, count - 1)] - offsets[begin];
}

}  // namespace

NarrowedOffsets::NarrowedOffsets(std::span<std::uint32_t> to, const std::uint32_t* on_device, const Stream& stream)
    : to_(to) {
  const auto count = divide_up<std::uint32_t>(to.size(), Group::size);
  const auto narrowed = make_device_unique<Group[]>(count, stream);
  groups_ = make_host_unique<Group[]>(count, stream);
  launch(narrow_kernel, {divide_up(count, groups_per_block), groups_per_block * Group::size}, stream, on_device,
         to.size(), narrowed.get());
  download(span_of(groups_), span_of(narrowed), count, stream);
}

void NarrowedOffsets::widen() const {
  std::array<std::uint32_t, Group::size> wide;
  for (std::size_t first = 0; first < to_.size(); first += Group::size) {
    const Group& group = groups_[first / Group::size];
    std::ranges::transform(group.past_first, wide.begin(), [&](std::uint16_t past) { return group.first + past; });
    const std::size_t bytes = std::min(wide.size(), to_.size() - first) * sizeof(std::uint32_t);
    copy_past_cache({reinterpret_cast<const std::uint8_t*>(wide.data()), bytes},
                    reinterpret_cast<std::uint8_t*>(&to_[first]));
  }
  finish_copies_past_cache();
}

}  // namespace stripunpack
