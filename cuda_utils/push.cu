#include "cuda_utils/bus.hpp"
#include "cuda_utils/grid_copy.cuh"
#include "cuda_utils/launch.cuh"
#include "cuda_utils/push.hpp"

namespace stripunpack {
namespace {

constexpr unsigned grid_blocks = 16;
constexpr unsigned block_threads = 256;

/// A row of the grid for each block.
__global__ void __launch_bounds__(block_threads) push_kernel(const __grid_constant__ Push::Blocks blocks) {
  const PushedBlock& block = blocks.all[blockIdx.y];
  std::uint32_t totals[PushedBlock::most_totals];
  for (unsigned k = 0; k < PushedBlock::most_totals; ++k) {
    totals[k] = k < block.total_count ? block.totals[k] : 0;
    if (k < block.total_count && blockIdx.x == 0 && threadIdx.x == 0)
      reinterpret_cast<std::uint32_t*>(block.to)[k] = totals[k];
  }
  const auto bytes_of = [&](const PushedBlock::Part& part) {
    std::size_t bytes = part.bytes;
    for (unsigned k = 0; k < PushedBlock::most_totals; ++k) bytes += std::size_t{part.bytes_each[k]} * totals[k];
    return bytes;
  };
  std::size_t end = 0;
  for (unsigned i = 0; i < block.part_count; ++i) end = round_up(end, block_alignment) + bytes_of(block.parts[i]);
  if (end > block.room) return;
  std::byte* to = block.to + PushedBlock::header_bytes;
  for (unsigned i = 0; i < block.part_count; ++i) {
    grid_copy(to, block.parts[i].from, bytes_of(block.parts[i]), block.is_cleared);
    to += round_up(bytes_of(block.parts[i]), block_alignment);
  }
}

}  // namespace

void Push::launch_blocks() const {
  for (unsigned i = 0; i < blocks_.count && stream_.bus() != nullptr; ++i)
    stream_.bus()->note_download(blocks_.all[i].room);
  launch(push_kernel, {{grid_blocks, blocks_.count}, block_threads}, stream_, blocks_);
}

}  // namespace stripunpack
