// A warp for each tile copies its clusters to their final place, which is after those of all tiles before it.

#include "cuda_utils/launch.cuh"
#include "plugins/cluster/cuda/scattered.cuh"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;

__device__ __forceinline__ unsigned count_before(const TileCluster* clusters, unsigned count, unsigned key) {
  unsigned before = 0;
  while (count != 0) {
    const unsigned half = count / 2;
    const bool is_before = clusters[before + half].first_key < key;
    before += is_before ? half + 1 : 0;
    count = is_before ? count - half - 1 : half;
  }
  return before;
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
  const TileCluster* __restrict__ clusters = from.clusters + place.clusters();
  const std::uint8_t* __restrict__ amplitudes = from.amplitudes + place.amplitudes();

#pragma unroll 4
  for (unsigned i = warp::lane(); i < yield.amplitudes(); i += warp::size)
    to.amplitudes[before.amplitudes() + i] = __ldg(&amplitudes[i]);
#pragma unroll 2
  for (unsigned i = warp::lane(); i < yield.clusters(); i += warp::size) {
    const TileCluster cluster = clusters[i];
    const std::uint32_t row = tile.first_row + (cluster.first_key / strips_per_channel);
    to.first_strip[before.clusters() + i] = to.cabling.first_strip(row) + (cluster.first_key % strips_per_channel);
    to.amplitude_offsets[before.clusters() + i] = before.amplitudes() + cluster.first_amplitude;
  }

  // Lane `r` stands for row `r`, and writes the offset of the module that begins there.
  if ((tile.module_starts >> warp::lane() & 1U) != 0) {
    const std::uint32_t module = tile.first_module + __popc(tile.module_starts & warp::lanes_below());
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
    for (Column<std::uint32_t> column : {to.counts, to.module_offsets, to.amplitude_offsets}) {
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
