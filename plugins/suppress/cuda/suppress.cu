// The output has no gaps, and only suppressing a row tells how many digis it keeps. So there are three kernels:
//
//   1. `sort_rows`, a thread for each row, lists those that need work. In hybrid data most need none.
//   2. `suppress`, a warp for each of those, sets its digis aside and counts them.
//   3. `collect`, after a scan of the counts, copies all digis to their places, a warp for each 32 rows.

#include <algorithm>

#include "cuda_utils/device_scan.cuh"
#include "cuda_utils/launch.cuh"
#include "plugins/suppress/cuda/warp_suppression.cuh"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;
/// The host does not know how many rows need work, so the warps take turns. These fill a large GPU twice.
constexpr unsigned most_suppress_blocks = 3072;

enum class Treatment : std::uint8_t { passed_on, dropped, suppressed };

/// An *index* counts the rows of all events.
struct Arguments {
  DigisView from;
  const Reason* reasons;  ///< of all inputs, or null
  Suppression with;
  Treatment* treatments;  ///< for each index, like the next
  std::uint32_t* counts;
  std::uint32_t* listed;  ///< how many indices need work, and then those
  /// A row's digis are set aside at `spread` times its offset in `from`.
  std::uint32_t spread;
  std::uint16_t* aside_strips;
  std::uint16_t* aside_adcs;
  DigisView to;
  std::uint8_t* restored_apvs;

  __device__ std::uint32_t input_of(std::uint32_t index) const {
    return (index / from.shape.rows * input_count) + from.cabling.input[index % from.shape.rows];
  }
};

__device__ __forceinline__ Treatment treatment_of(const Arguments& args, std::uint32_t index, Range digis) {
  using enum Treatment;
  const ChannelKind kind = args.from.kind[index];
  if (digis.size() == 0) return passed_on;
  if (args.with.config.emulate_hybrid) return kind == ChannelKind::virgin_raw ? suppressed : dropped;
  if (kind != ChannelKind::zero_suppressed) return suppressed;
  if (!args.with.config.hybrid || (args.reasons != nullptr && args.reasons[args.input_of(index)] == Reason::unordered))
    return dropped;
  return suppression::has_whole_apv(args.from.strip.data() + digis.begin, digis.size()) ? suppressed : passed_on;
}

__global__ void __launch_bounds__(block_threads) sort_rows_kernel(const __grid_constant__ Arguments args) {
  const std::uint32_t index = (blockIdx.x * block_threads) + threadIdx.x;
  if (index >= args.from.kind.size()) return;
  const Range digis{args.from.offsets[index], args.from.offsets[index + 1]};
  const Treatment treatment = treatment_of(args, index, digis);
  args.treatments[index] = treatment;
  args.counts[index] = treatment == Treatment::passed_on ? digis.size() : 0;
  DigisView to = args.to;
  to.kind[index] = ChannelKind::zero_suppressed;
  to.packing[index] = suppressed_packing(args.with.config);
  if (treatment == Treatment::suppressed) args.listed[1 + atomicAdd(args.listed, 1U)] = index;
}

__device__ __forceinline__ Kept suppress_row(const Arguments& args, std::uint32_t index, BaselineRoom& room) {
  const std::uint32_t row = index % args.from.shape.rows;
  const Range digis{args.from.offsets[index], args.from.offsets[index + 1]};
  const std::uint16_t* adcs = args.from.adc.data() + digis.begin;
  const auto read = [=](unsigned strip) { return adcs[strip]; };
  const auto sink = [&, first = args.spread * digis.begin, first_strip = args.from.cabling.first_strip(row)](
                        unsigned i, unsigned strip, unsigned adc) {
    args.aside_strips[first + i] = first_strip + strip;
    args.aside_adcs[first + i] = adc;
  };
  const ChannelKind kind = args.from.kind[index];
  if (args.with.config.emulate_hybrid) return emulate_hybrid(args.with, row, read, sink);
  if (kind != ChannelKind::zero_suppressed) return suppress_channel(args.with, row, kind, room, read, sink);
  return suppress_hybrid(args.with, row, args.from.strip.data() + digis.begin, adcs, digis.size(), room, sink);
}

__global__ void __launch_bounds__(block_threads) suppress_kernel(const __grid_constant__ Arguments args) {
  __shared__ BaselineRoom rooms[warps_per_block];
  const unsigned warp_index = warp::index_in_block();
  const std::uint32_t count = args.listed[0];
  for (std::uint32_t i = (blockIdx.x * warps_per_block) + warp_index; i < count; i += gridDim.x * warps_per_block) {
    const std::uint32_t index = args.listed[1 + i];
    const Kept kept = suppress_row(args, index, rooms[warp_index]);
    if (warp::lane() != 0) continue;
    args.counts[index] = kept.count;
    if (kept.restored_apvs != 0) args.restored_apvs[args.input_of(index)] = kept.restored_apvs;
  }
}

/// Copies the digis from `source` on to `places`. All loads of a turn come before its stores, so that they overlap.
__device__ __forceinline__ void copy_digis(const Arguments& args, std::uint32_t source, bool is_aside, Range places) {
  constexpr unsigned per_lane = 4;
  const std::uint16_t* strips = (is_aside ? args.aside_strips : args.from.strip.data()) + source;
  const std::uint16_t* adcs = (is_aside ? args.aside_adcs : args.from.adc.data()) + source;
  DigisView to = args.to;
#pragma unroll 1
  for (unsigned first = warp::lane(); first < places.size(); first += per_lane * warp::size) {
    std::uint16_t strip[per_lane];
    std::uint16_t adc[per_lane];
    for (unsigned k = 0, i = first; k < per_lane; ++k, i += warp::size) {
      if (i < places.size()) strip[k] = strips[i], adc[k] = adcs[i];
    }
    for (unsigned k = 0, i = first; k < per_lane; ++k, i += warp::size) {
      if (i >= places.size()) continue;
      to.strip[places.begin + i] = strip[k];
      to.adc[places.begin + i] = is_aside ? adc[k] : suppression::saturate(adc[k]);
    }
  }
}

/// Lane `r` stands for a row. Rows that are passed on, one after another, are copied as one.
__global__ void __launch_bounds__(block_threads) collect_kernel(const __grid_constant__ Arguments args) {
  const std::uint32_t indices = args.from.kind.size();
  const std::uint32_t index = min((blockIdx.x * block_threads) + threadIdx.x, indices);
  const std::uint32_t offset = args.from.offsets[index];
  const Range places{args.to.offsets[index], args.to.offsets[min(index + 1, indices)]};
  const unsigned changed = warp::ballot(index < indices && args.treatments[index] != Treatment::passed_on);
  for (unsigned first = 0, end = 0; first < warp::size; first = end) {
    const bool is_aside = (changed >> first & 1U) != 0;
    end = is_aside ? first + 1 : warp::first_lane(changed & ~warp::lanes_before(first));
    copy_digis(args, warp::from_lane(offset, first) * (is_aside ? args.spread : 1), is_aside,
               {warp::from_lane(places.begin, first), warp::from_lane(places.end, end - 1)});
  }
}

struct CountOfRow {
  const std::uint32_t* counts;
  __device__ std::uint32_t operator()(std::uint32_t index) const { return counts[index]; }
};

}  // namespace

Suppressed suppress(Digis& digis, Status* status, const Conditions& conditions, const SuppressConfig& config,
                    Alarm& no_pedestals, const Stream& stream) {
  const DigisView from = digis.device(stream);
  const std::uint32_t indices = from.kind.size();
  const std::uint32_t spread = config.hybrid ? 2 : 1;
  DeviceBlock<DigisView> to(suppressed_shape(from.shape, config), stream);
  DeviceBlock<RestoredApvsView> restored({restores(config) ? from.shape.events : 0}, stream);
  Column<std::uint8_t> restored_apvs = restored.view().apvs;
  const auto treatments = make_device_unique<Treatment[]>(indices, stream);
  const auto counts = make_device_unique<std::uint32_t[]>(indices, stream);
  const auto listed = make_device_unique<std::uint32_t[]>(1 + indices, stream);
  const auto aside_strips = make_device_unique<std::uint16_t[]>(std::size_t{spread} * from.shape.digis, stream);
  const auto aside_adcs = make_device_unique<std::uint16_t[]>(std::size_t{spread} * from.shape.digis, stream);
  const Arguments args{.from = from,
                       .reasons = status == nullptr ? nullptr : status->device(stream).channels.data(),
                       .with = {config, conditions.device(), no_pedestals.for_kernel()},
                       .treatments = treatments.get(),
                       .counts = counts.get(),
                       .listed = listed.get(),
                       .spread = spread,
                       .aside_strips = aside_strips.get(),
                       .aside_adcs = aside_adcs.get(),
                       .to = to.view(),
                       .restored_apvs = restored_apvs.data()};

  zero(DeviceSpan<std::uint32_t>{listed.get(), 1}, stream);
  if (!restored_apvs.empty()) zero(DeviceSpan<std::uint8_t>{restored_apvs.data(), restored_apvs.size()}, stream);
  const Grid by_row{divide_up(indices, block_threads), block_threads};
  launch(sort_rows_kernel, by_row, stream, args);
  launch(suppress_kernel, {std::min(divide_up(indices, warps_per_block), most_suppress_blocks), block_threads}, stream,
         args);
  scan_offsets(CountOfRow{counts.get()}, to.view().offsets, stream);
  launch(collect_kernel, by_row, stream, args);

  Suppressed result{{std::move(to), digis.cabling()}};
  if (restores(config)) result.restored.emplace(std::move(restored), digis.cabling());
  return result;
}

std::vector<KernelAttributes> suppress_attributes() {
  return {query_kernel("sort rows", reinterpret_cast<const void*>(sort_rows_kernel), block_threads),
          query_kernel("suppress", reinterpret_cast<const void*>(suppress_kernel), block_threads),
          query_kernel("collect", reinterpret_cast<const void*>(collect_kernel), block_threads)};
}

}  // namespace stripunpack::gpu
