// A warp for each tile copies its clusters to their final place, which is after those of all tiles before it.

#include <array>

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
  const TileCluster* clusters = from.clusters + place.clusters();

  const std::uint8_t* pairs = to.cabling.pair.data() + tile.first_row;
  warp::transform(clusters, yield.clusters(), to.first_strip.data() + before.clusters(), [&](TileCluster cluster) {
    return (pairs[cluster.first_key / strips_per_channel] * strips_per_channel) +
           (cluster.first_key % strips_per_channel);
  });
  warp::transform(clusters, yield.clusters(), to.amplitude_offsets.data() + before.clusters(),
                  [&](TileCluster cluster) { return before.amplitudes() + cluster.first_amplitude; });
  warp::copy(from.amplitudes + place.amplitudes(), yield.amplitudes(), to.amplitudes.data() + before.amplitudes());

  // Lane `r` stands for row `r`, and writes the offset of the module that begins there.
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
