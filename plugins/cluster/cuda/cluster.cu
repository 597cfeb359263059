// A warp for each tile of each event. For each chunk of the tile it
//
//   1. reads the digis into shared memory                          (tile_readers.cuh)
//   2. keeps the live ones and finds the candidates, a lane four digis (candidates.cuh)
//   3. judges the candidates and writes clusters, a lane a candidate (sums.cuh)
//   4. writes their amplitudes, a lane a digi.
//
// No warp waits for another. gather.cu then puts the tiles' clusters in order.

#include "cuda_utils/launch.cuh"
#include "plugins/cluster/bounds.hpp"
#include "plugins/cluster/clustering.hpp"
#include "plugins/cluster/cuda/candidates.cuh"
#include "plugins/cluster/cuda/scattered.cuh"
#include "plugins/cluster/cuda/shots.cuh"
#include "plugins/cluster/cuda/tile_readers.cuh"
#include "plugins/unpack/cuda/steps.hpp"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;
constexpr unsigned most_block_threads = 1024;
/// As many as shared memory has room for.
constexpr unsigned blocks_per_multiprocessor = 7;

struct Arguments {
  ClusterConfig config;
  CablingView cabling;
  Suppression suppression;
  Scattered scattered;
  std::uint32_t* hybrid_alarm;
};

/// Where the chunk that begins at row `first` ends.
template <class TileReader>
__device__ __forceinline__ unsigned end_of_chunk(const TileReader& reader, const Tile& tile, unsigned first) {
  const unsigned limit = warp::from_lane(reader.digis_before(), first) + Workspace::most_digis;
  const unsigned overflowing = warp::first_lane(warp::ballot(reader.digis_up_to_here() > limit));
  return overflowing == warp::size ? tile.rows
                                   : warp::last_lane(tile.module_starts & warp::lanes_before(overflowing + 1));
}

/// Stands for a rejected candidate among the origins. An accepted one's is within 2^16 of 0.
constexpr std::uint32_t no_origin = 1U << 31U;

/// Appends to what the tile has `made` so far. Clusters and amplitudes are counted as the two halves of that word.
///
/// Each candidate's *origin*, the index that the amplitude of key 0 would have, replaces a sum that is no longer
/// needed.
__device__ __forceinline__ void write_clusters(const TileRules& rules, Workspace& workspace, unsigned candidates,
                                               TileCluster* clusters, std::uint8_t* amplitudes, std::uint32_t& made) {
  auto& [sums, starts] = workspace.candidates;
  const bool needs_finish = rules.needs_finish();
  for (unsigned start = 0; start < candidates; start += warp::size) {
    const unsigned index = start + warp::lane();
    const unsigned existing = min(index, candidates - 1);
    const Range candidate{starts[existing], starts[existing + 1]};
    ClusterSpan span = ClusterSpan::of(workspace.live, candidate);
    if (!stands_out(rules, workspace, candidate, index < candidates && rules.is_narrow_enough(span))) span.width = 0;
    if (needs_finish && span.width != 0) span = rules.finish(workspace.live, candidate, span);
    const auto [before, total] = warp::sum_scan(span.width == 0 ? 0 : (span.width << 16U) | 1U);
    __syncwarp();
    const std::uint32_t first_amplitude = (made + before) >> 16U;
    if (index < candidates) sums[index] = span.width == 0 ? no_origin : first_amplitude - span.first_key;
    if (span.width != 0) clusters[(made + before) & 0xFFFFU] = TileCluster::of(span.first_key, first_amplitude);
    // Strips without a live digi stay 0.
#pragma unroll 1
    for (unsigned i = 0; span.width > candidate.size() && i < span.width; ++i) amplitudes[first_amplitude + i] = 0;
    made += total;
  }
  __syncwarp();
}

/// A lane for each live digi, so that neighbouring lanes write neighbouring bytes.
__device__ __forceinline__ void write_amplitudes(const Workspace& workspace, unsigned candidates,
                                                 std::uint8_t* amplitudes) {
  const unsigned count = workspace.candidates.starts[candidates];
#pragma unroll 4
  for (unsigned i = warp::lane(); i < count; i += warp::size) {
    const CandidateDigi digi = workspace.live[i];
    const std::uint32_t origin = workspace.candidates.sums[digi.candidate()];
    if (origin != no_origin) amplitudes[origin + digi.key()] = digi.amplitude();
  }
  __syncwarp();
}

template <class TileReader>
__global__ void __launch_bounds__(block_threads, blocks_per_multiprocessor)
    cluster_kernel(const typename TileReader::Input input, const __grid_constant__ Arguments args) {
  __shared__ Workspace workspaces[warps_per_block];
  const unsigned warp_index = warp::index_in_block();
  Workspace& workspace = workspaces[warp_index];
  const std::uint32_t tile_index = (blockIdx.y * warps_per_block) + warp_index;
  if (tile_index >= args.cabling.shape.tiles) return;
  const std::uint32_t event = blockIdx.x;  // so that blocks which run together share their noise in the cache
  const Tile tile = args.cabling.tiles[tile_index];
  const std::uint32_t first_index = (event * args.cabling.shape.rows) + tile.first_row;
  const TileReader reader(input, tile, first_index);
  const DeviceCalibrations& calibrations = args.suppression.calibrations;
  const TileRules rules(args.config, tile, calibrations.strips, args.cabling.detid.data());

  // Lane 0 reserves room for the most that the tile can make. The answer is not needed until the first chunk is read.
  const ClusterBounds<std::uint32_t> bounds = reader.bounds(tile, args.config);
  Amounts reserved{};
  if (warp::lane() == 0 && bounds.clusters != 0) {
    // The offset is 0. It hides that the address is the same for all lanes, which would make the compiler combine their
    // additions, and wait for the answer here.
    reserved.word = atomicAdd(args.scattered.yields.cursor + (threadIdx.x / most_block_threads),
                              Amounts::of(bounds.clusters, round_up(bounds.amplitudes, Scattered::alignment)).word);
  }

  std::uint32_t made = 0;
  for (unsigned first = bounds.clusters == 0 ? tile.rows : 0; first < tile.rows;) {
    const unsigned end = end_of_chunk(reader, tile, first);
    const unsigned count = reader.read(first, end, tile, args.suppression, workspace);
    const WideRows wide = reader.wide_rows();
    if (wide.ten_bit != 0 && args.config.stops_at_hybrid)
      report_hybrid(workspace.digis, count, wide, first_index, args.hybrid_alarm);
    if (TileReader::may_remove_shots && args.config.remove_apv_shots) remove_shots(workspace.digis, count);
    if (wide.all != 0 && args.config.saturate) saturate(workspace.digis, count, wide);
    const unsigned candidates =
        CandidateFinder(rules, calibrations.weights + (tile.first_row * apvs_per_channel), workspace).find(count);
    const Amounts place{warp::from_lane(reserved.word, 0)};
    std::uint8_t* const amplitudes = settled(args.scattered.amplitudes + place.amplitudes());
    write_clusters(rules, workspace, candidates, settled(args.scattered.clusters + place.clusters()), amplitudes, made);
    write_amplitudes(workspace, candidates, amplitudes);
    first = end;
  }
  if (warp::lane() != 0) return;
  const std::uint32_t item = (event * args.cabling.shape.tiles) + tile_index;
  args.scattered.places[item] = reserved;
  args.scattered.yields.set(item, Amounts::of(made & 0xFFFFU, made >> 16U).word);
}

/// `room` is what the tiles reserve at most.
template <class TileReader>
Clusters run(const typename TileReader::Input& input, const ClustersView::Shape& room, const Conditions& conditions,
             ClusterState& state) {
  const Stream& stream = state.stream;
  const CablingView& cabling = conditions.cabling()->device();
  const std::size_t tiles = std::size_t{room.events} * cabling.shape.tiles;
  const RunningSums yields(tiles, stream);
  const auto places = make_device_unique<Amounts[]>(tiles, stream);
  const auto clusters = make_device_unique<TileCluster[]>(room.clusters, stream);
  const auto amplitudes = make_device_unique<std::uint8_t[]>(room.amplitudes + (tiles * Scattered::alignment), stream);
  const Arguments args{state.config,
                       cabling,
                       {state.config.suppression, conditions.device(), state.no_pedestals.for_kernel()},
                       {yields.view(), places.get(), clusters.get(), amplitudes.get()},
                       state.hybrid.for_kernel()};
  launch(cluster_kernel<TileReader>, {{room.events, divide_up(cabling.shape.tiles, warps_per_block)}, block_threads},
         stream, input, args);

  Clusters result(DeviceBlock<ClustersView>(room, stream), conditions.cabling());
  gather(args.scattered, result.device(stream), stream);
  return result;
}

}  // namespace

Clustered cluster_raw(RawEvent& raw, const Conditions& conditions, ClusterState& state) {
  const RawEventView& from = raw.device(state.stream);
  Located located = locate(from, conditions.cabling(), state.config.reading, state.faults.device_view(), state.stream);
  const ChannelLocsView locs = located.locs.device(state.stream);
  const auto room = bounded_shape(from.shape.events, ClusterBounds<std::uint64_t>::of_bytes, from.shape.bytes,
                                  locs.cabling, state.config);
  return {std::move(located), run<RawReader>({from.bytes.data(), locs.places.data()}, room, conditions, state)};
}

Clusters cluster_digis(Digis& digis, const Conditions& conditions, ClusterState& state) {
  const DigisView from = digis.device(state.stream);
  const auto room = bounded_shape(from.shape.events, ClusterBounds<std::uint64_t>::of_digis, from.shape.digis,
                                  from.cabling, state.config);
  return run<DigisReader>(
      {from.offsets.data(), from.kind.data(), from.packing.data(), from.strip.data(), from.adc.data()}, room,
      conditions, state);
}

std::vector<KernelAttributes> cluster_attributes() {
  return {query_kernel("cluster from raw", reinterpret_cast<const void*>(cluster_kernel<RawReader>), block_threads),
          query_kernel("cluster from digis", reinterpret_cast<const void*>(cluster_kernel<DigisReader>), block_threads),
          gather_attributes()};
}

}  // namespace stripunpack::gpu
