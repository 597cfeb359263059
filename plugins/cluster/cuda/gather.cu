// A warp for each tile copies its clusters to their final place, which is after those of all tiles before it.

#include <array>

#include "cuda_utils/launch.cuh"
#include "cuda_utils/settled.hpp"
#include "plugins/cluster/cuda/scattered.cuh"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;

__device__ __forceinline__ unsigned count_before(const TileCluster* clusters, unsigned count, unsigned key) {
  unsigned before = 0;
  for (unsigned step = count == 0 ? 0 : 1U << warp::last_lane(count); step != 0; step /= 2) {
    const unsigned further = min(before + step, count);
    before = clusters[further - 1].first_key() < key ? further : before;
  }
  return before;
}

/// `from` is aligned to a word, and `to` need not be. Most bytes go in whole words, each made of two that were read.
__device__ __forceinline__ void copy_amplitudes(const std::uint8_t* from, unsigned count, std::uint8_t* to) {
  constexpr unsigned word = sizeof(std::uint32_t);
  const unsigned head = -reinterpret_cast<std::uintptr_t>(to) % word;
  const unsigned words = max(count / word, 1U) - 1;
  // The bytes before and after those words are at most 7.
  const unsigned single = warp::lane() < head ? warp::lane() : warp::lane() + (words * word);
  if (single < count) to[single] = from[single];
  const auto* source = reinterpret_cast<const std::uint32_t*>(from);
  warp::generate<2>(reinterpret_cast<std::uint32_t*>(to + head), words,
                    [&](unsigned i) { return __funnelshift_r(source[i], source[i + 1], 8 * head); });
}

__global__ void __launch_bounds__(block_threads) gather_kernel(const Scattered from, ClustersView to) {
  const std::uint32_t tile_index = (blockIdx.x * warps_per_block) + warp::index_in_block();
  if (tile_index >= to.cabling.shape.tiles) return;
  const std::uint32_t event = blockIdx.y;
  const std::uint32_t item = (event * to.cabling.shape.tiles) + tile_index;
  const Tile tile = to.cabling.tiles[tile_index];
  const Amounts yield{from.yields.items[item]};
  const Amounts place = from.places[item];
  const Amounts before{from.yields.sum_before(item)};
  const TileCluster* clusters = settled(from.clusters + place.clusters());

  // Lane `r` stands for row `r`. It has what turns the key of a strip of that row into its number in the module.
  const unsigned pair = warp::lane() < tile.rows ? to.cabling.pair[tile.first_row + warp::lane()] : 0;
  const unsigned key_to_strip = (pair - warp::lane()) * strips_per_channel;

  std::uint16_t* first_strips = settled(to.first_strip.data() + before.clusters());
  std::uint32_t* amplitude_offsets = settled(to.amplitude_offsets.data() + before.clusters());
#pragma unroll 2
  for (unsigned start = 0; start < yield.clusters(); start += warp::size) {
    const unsigned i = start + warp::lane();
    const TileCluster cluster = clusters[min(i, yield.clusters() - 1)];
    const unsigned strip =
        cluster.first_key() + warp::from_lane(key_to_strip, cluster.first_key() / strips_per_channel);
    if (i >= yield.clusters()) continue;
    first_strips[i] = strip;
    amplitude_offsets[i] = before.amplitudes() + cluster.first_amplitude();
  }
  copy_amplitudes(from.amplitudes + place.amplitudes(), yield.amplitudes(), to.amplitudes.data() + before.amplitudes());

  // A lane writes the offset of the module that begins in its row.
  const bool begins_module = (tile.module_starts >> warp::lane() & 1U) != 0;
  const std::uint32_t module = tile.first_module + warp::ballot_scan(begins_module).before;
  if (begins_module) {
    to.module_offsets[(event * to.shape.modules) + module] =
        before.clusters() + count_before(clusters, yield.clusters(), warp::lane() * strips_per_channel);
  }
  if (item + 1 == to.shape.events * to.cabling.shape.tiles && warp::lane() == 0) {
    const Amounts all{before.word + yield.word};
    to.module_offsets[to.shape.events * to.shape.modules] = to.counts[0] = all.clusters();
    to.amplitude_offsets[all.clusters()] = to.counts[1] = all.amplitudes();
  }
}

}  // namespace

void gather(const Scattered& from, const ClustersView& to, const Stream& stream) {
  if (to.shape.events == 0) {
    for (Column<std::uint32_t> column :
         std::array<Column<std::uint32_t>, 3>{to.counts, to.module_offsets, to.amplitude_offsets}) {
      zero(DeviceSpan<std::uint32_t>{column.data(), column.size()}, stream);
    }
  }
  launch(gather_kernel, {{divide_up(to.cabling.shape.tiles, warps_per_block), to.shape.events}, block_threads}, stream,
         from, to);
}

KernelAttributes gather_attributes() {
  return query_kernel("gather", reinterpret_cast<const void*>(gather_kernel), block_threads);
}

}  // namespace stripunpack::gpu
