// One launch counts a batch. Each event has blocks of three kinds, the slowest first:
//
//     | modules, a thread a cluster | channels, a thread each | all FEDs, in one block |
//
// Counters that many threads add to are summed in shared memory, and added to global memory when the block ends.

#include <algorithm>

#include "cuda_utils/launch.cuh"
#include "plugins/monitor/count.hpp"

namespace stripunpack::monitor {
namespace {

constexpr unsigned block_threads = 256;
constexpr unsigned modules_per_block = 128;
/// The event numbers travel as arguments of the launch, which saves a copy.
constexpr std::size_t most_events = 32;
/// A block's rows or modules are neighbours by detid, so in the whole tracker they lie in two layers at most.
constexpr unsigned shared_layers = 2;
constexpr unsigned shared_bins = shared_layers * bins_per_layer;
static_assert(modules_per_block < block_threads, "one thread loads each offset, including the end of the last module");

struct CountArguments {
  MonitoredViews seen;
  CountersView counters;
  Count* totals;
  std::uint32_t module_blocks;
  std::uint32_t row_blocks;
  std::uint32_t first_event;
  Count event_numbers[most_events];
};

struct BlockCounters {
  unsigned bins[shared_bins];
  unsigned totals[PerEvent::size];
  std::uint32_t cluster_offsets[modules_per_block + 1];
  Stamp stamps[fed_count];
  unsigned stamped_fed;  ///< any FED that has a stamp, or 0
};

struct DeviceSink {
  CountersView counters;
  Count event_number;
  BlockCounters& shared;
  std::uint32_t first_layer = no_layer;  ///< the first of the layers whose histograms are in `shared`

  __device__ static void add(Count& counter, std::uint32_t amount) { atomicAdd(&counter, Count{amount}); }
  __device__ static void add(std::uint32_t& counter, std::uint32_t amount) { atomicAdd(&counter, amount); }
  __device__ static void raise(Count& counter, Count value) { atomicMax(&counter, value); }
  __device__ void add_to_event(PerEvent::Index quantity, std::uint32_t amount) const {
    atomicAdd(&shared.totals[quantity], amount);
  }
  __device__ void fill(std::uint32_t layer, std::uint32_t bin) {
    if (layer - first_layer < shared_layers) {
      atomicAdd(&shared.bins[((layer - first_layer) * bins_per_layer) + bin], 1U);
    } else {
      add(counters.histogram(layer, bin), 1);
    }
  }
};

/// All threads of the block call it together.
__device__ __forceinline__ void count_modules(const MonitoredViews& seen, std::uint32_t event, std::uint32_t first,
                                              DeviceSink& sink) {
  const std::uint32_t all = seen.clusters.shape.modules;
  const std::uint32_t modules = min(all - first, modules_per_block);
  std::uint32_t* offsets = sink.shared.cluster_offsets;
  if (threadIdx.x <= modules_per_block)
    offsets[threadIdx.x] = seen.clusters.module_offsets[(event * all) + first + min(threadIdx.x, modules)];
  __syncthreads();

  if (threadIdx.x < modules) count_module(seen, event, first + threadIdx.x, sink);
  for (std::uint32_t cluster = offsets[0] + threadIdx.x; cluster < offsets[modules]; cluster += block_threads) {
    std::uint32_t owner = 0;  // the last module that begins at or before the cluster
    for (unsigned step = modules_per_block / 2; step != 0; step /= 2)
      owner += offsets[owner + step] <= cluster ? step : 0;
    count_cluster(seen, first + owner, cluster, sink);
  }
}

/// All threads of the block call it together.
__device__ __forceinline__ void count_feds(const MonitoredViews& seen, std::uint32_t event, DeviceSink& sink) {
  Stamp* stamps = sink.shared.stamps;
  for (std::uint32_t fed_index = threadIdx.x; fed_index < fed_count; fed_index += block_threads) {
    count_fed(seen, event, fed_index, sink);
    stamps[fed_index] = stamp_of(seen, event, fed_index);
    if (stamps[fed_index].of[Stamp::trigger] != Stamp::none) atomicMax(&sink.shared.stamped_fed, fed_index);
  }
  __syncthreads();
  bool differs = false;
  for (std::uint32_t fed_index = threadIdx.x; fed_index < fed_count; fed_index += block_threads)
    differs = differs || differ(stamps[fed_index], stamps[sink.shared.stamped_fed]);
  if (__syncthreads_or(static_cast<int>(differs)) == 0) return;
  for (std::uint32_t fed_index = threadIdx.x; fed_index < fed_count; fed_index += block_threads)
    count_mismatches(stamps, fed_index, sink);
}

__global__ void __launch_bounds__(block_threads) count_kernel(const __grid_constant__ CountArguments args) {
  __shared__ BlockCounters shared;
  for (unsigned i = threadIdx.x; i < shared_bins; i += block_threads) shared.bins[i] = 0;
  if (threadIdx.x < PerEvent::size) shared.totals[threadIdx.x] = 0;
  if (threadIdx.x == 0) shared.stamped_fed = 0;
  __syncthreads();

  const std::uint32_t event = args.first_event + blockIdx.y;
  const CablingView& cabling = args.seen.status.cabling;
  DeviceSink sink{args.counters, args.event_numbers[blockIdx.y], shared};
  if (blockIdx.x < args.module_blocks) {
    const std::uint32_t first = blockIdx.x * modules_per_block;
    sink.first_layer = layer_of(cabling.module_detid(first));
    count_modules(args.seen, event, first, sink);
  } else if (blockIdx.x < args.module_blocks + args.row_blocks) {
    const std::uint32_t first = (blockIdx.x - args.module_blocks) * block_threads;
    sink.first_layer = layer_of(cabling.detid[first]);
    if (first + threadIdx.x < cabling.shape.rows) count_channel(args.seen, event, first + threadIdx.x, sink);
  } else {
    count_feds(args.seen, event, sink);
  }
  __syncthreads();

  for (unsigned i = threadIdx.x; i < shared_bins; i += block_threads) {
    if (shared.bins[i] != 0) DeviceSink::add(sink.counters.histogram(sink.first_layer, i), shared.bins[i]);
  }
  if (threadIdx.x < PerEvent::size && shared.totals[threadIdx.x] != 0)
    DeviceSink::add(args.totals[(event * PerEvent::size) + threadIdx.x], shared.totals[threadIdx.x]);
}

}  // namespace

void count_on_device(const MonitoredViews& seen, std::span<const Count> event_numbers, const CountersView& counters,
                     Count* totals, const Stream& stream) {
  CountArguments args{.seen = seen,
                      .counters = counters,
                      .totals = totals,
                      .module_blocks = divide_up(seen.clusters.shape.modules, modules_per_block),
                      .row_blocks = divide_up(counters.shape.rows, block_threads)};
  for (; args.first_event < event_numbers.size(); args.first_event += most_events) {
    const auto events = static_cast<unsigned>(std::min(event_numbers.size() - args.first_event, most_events));
    std::ranges::copy(event_numbers.subspan(args.first_event, events), args.event_numbers);
    launch(count_kernel, {{args.module_blocks + args.row_blocks + 1, events}, block_threads}, stream, args);
  }
}

KernelAttributes count_attributes() {
  return query_kernel("monitor", reinterpret_cast<const void*>(count_kernel), block_threads);
}

}  // namespace stripunpack::monitor
