// A warp for each FED: it checks the buffer, and writes where each channel's values are and how many.

#include <cuda_pipeline_primitives.h>

#include <algorithm>

#include "cuda_utils/launch.cuh"
#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/cuda/warp_checks.cuh"
#include "plugins/unpack/rules/channel_checks.hpp"

namespace stripunpack::gpu {
namespace {

constexpr unsigned warps_per_block = 2;
constexpr unsigned block_threads = warps_per_block * warp::size;
constexpr unsigned channels_per_lane = channels_per_fed / warp::size;
/// Larger buffers are read from global memory, because staging them would leave room for too few warps.
constexpr std::uint32_t most_staged_bytes = 6144;
static_assert(fed_count % warps_per_block == 0);

struct Arguments {
  RawEventView raw;
  CablingView cabling;
  ModeRules rules;
  ChannelPolicy policy;
  TallyView tally;
  std::uint32_t stage_chunks;  ///< for each warp
  ChannelPlace* places;
  Reason* fed_reasons;
  Reason* channel_reasons;
  MediansView medians;  ///< empty if not wanted
};

/// The FED that a warp works on. Lane `l` has its channels `l`, `l + 32` and `l + 64`.
struct Task {
  std::uint32_t event;
  std::uint32_t fed_index;
  Fragment fragment;
  std::uint64_t rows;  ///< of the lane's channels, 16 bits each
};

__device__ __forceinline__ void count_faults(const TallyView& tally, const Task& task, Reason reason,
                                             std::uint32_t input) {
  const unsigned faulty = warp::ballot(reason != Reason::ok);
  if (reason == Reason::ok) return;
  const auto index = static_cast<unsigned>(reason);
  const unsigned alike = __match_any_sync(faulty, index);
  if ((alike & warp::lanes_below()) != 0) return;
  atomicAdd(&tally.counts[(task.fed_index % TallyView::rows * TallyView::pitch) + index], __popc(alike));
  if ((tally.seen >> index & 1U) == 0) tally.examples[index] = TallyView::example(task.event, input);
}

/// `check_channel`, after the short cut for a plain channel.
__device__ __forceinline__ CheckedChannel check_quickly(const WalkedFed& fed, std::uint32_t fed_offset,
                                                        std::uint32_t channel, const ChannelPolicy& policy) {
  if (fed.rule.allows_plain() && channel_status(fed, channel, policy.config) == Reason::ok) {
    const auto [start, length] = fed.extents[channel];
    const std::uint32_t begin = start + fed.rule.header_bytes;
    const std::uint32_t end = start + length;
    bool is_plain = fed.rule.code_use != CodeUse::own_zs ||
                    fed.buffer.byte_at(start + fed::packet_code_offset) == fed::packet_code::zs8;
    std::uint32_t position = begin;
    std::uint32_t next_strip = 0;
    std::uint32_t digis = 0;
    while (is_plain && position < end) {
      const std::uint32_t first = fed.buffer.byte_at(position);
      const std::uint32_t size = fed.buffer.byte_at(position + 1);
      is_plain = first >= next_strip && size != 0;
      next_strip = first + size;
      digis += size;
      position += fed::group_header_bytes + size;
    }
    if (is_plain && position == end && next_strip <= strips_per_channel) {
      const ChannelPlace place(fed_offset + begin, end - begin, digis, ChannelKind::zero_suppressed, fed.rule.packing,
                               fed.buffer.flip());
      return {Reason::ok, digis == 0 ? ChannelPlace{} : place};
    }
  }
  return check_channel(fed, fed_offset, channel, policy);
}

/// Writes all that belongs to a FED, also if it gives nothing. `fed` is null then.
__device__ __forceinline__ void write_results(const Arguments& args, const Task& task, Reason verdict,
                                              const WalkedFed* fed) {
  const std::uint32_t first_input = task.fed_index * channels_per_fed;
  if (warp::lane() == 0) args.fed_reasons[(task.event * fed_count) + task.fed_index] = verdict;
  if (verdict != Reason::ok) count_faults(args.tally, task, warp::lane() == 0 ? verdict : Reason::ok, first_input);

  std::uint64_t rows = task.rows;
#pragma unroll 1
  for (std::uint32_t channel = warp::lane(); channel < channels_per_fed; channel += warp::size, rows >>= 16U) {
    const auto row = static_cast<std::uint16_t>(rows);
    const bool is_read = fed != nullptr && row != CablingView::no_row;
    const CheckedChannel checked =
        is_read ? check_quickly(*fed, task.fragment.offset, channel, args.policy) : CheckedChannel{};
    __syncwarp();
    const std::uint32_t index = (task.event * input_count) + first_input + channel;
    if (row != CablingView::no_row) args.places[(task.event * args.cabling.shape.rows) + row] = checked.place;
    args.channel_reasons[index] = checked.reason;
    if (!args.medians.apv0.empty())
      MediansView(args.medians).set(index, is_read ? medians_of(*fed, channel, checked.reason) : MedianPair{});
    count_faults(args.tally, task, checked.reason, first_input + channel);
  }
}

/// Inlined once for shared and once for global `bytes`.
__device__ __forceinline__ void locate_fed(const Arguments& args, const Task& task, const std::uint8_t* bytes,
                                           ChannelExtent* extents) {
  WalkedFed fed{FedBuffer(bytes, task.fragment.size)};
  const Reason fault = check_fed(fed, extents, args.rules, args.policy.config);
  if (fault != Reason::ok) {
    write_results(args, task, fault, nullptr);
  } else {
    write_results(args, task, fed.rule.is_unknown ? Reason::unknown_mode_as_scope : Reason::ok, &fed);
  }
}

__global__ void __launch_bounds__(block_threads) locate_kernel(const __grid_constant__ Arguments args) {
  __shared__ ChannelExtent all_extents[warps_per_block][channels_per_fed];
  extern __shared__ uint4 all_stages[];
  const unsigned warp_index = warp::index_in_block();

  Task task{blockIdx.y, (blockIdx.x * warps_per_block) + warp_index};
  task.fragment = args.raw.fragment(task.event, first_fed_id + task.fed_index);
  for (unsigned i = 0; i < channels_per_lane; ++i) {
    const std::uint32_t input = (task.fed_index * channels_per_fed) + (i * warp::size) + warp::lane();
    task.rows |= std::uint64_t{args.cabling.row_of_input[input]} << (16 * i);
  }
  const bool is_cabled = args.cabling.fed_is_cabled[task.fed_index];
  if (!is_cabled || !task.fragment.is_present()) {
    write_results(args, task, is_cabled && args.cabling.in_module_order() ? Reason::fed_missing : Reason::ok, nullptr);
    return;
  }

  const std::uint32_t lead = task.fragment.offset % sizeof(uint4);
  const auto chunks = divide_up<std::uint32_t>(lead + task.fragment.size, sizeof(uint4));
  const std::uint8_t* bytes = args.raw.bytes.data() + task.fragment.offset;
  if (chunks > args.stage_chunks) {
    locate_fed(args, task, bytes, all_extents[warp_index]);
    return;
  }
  uint4* stage = &all_stages[warp_index * args.stage_chunks];
  const auto* from = reinterpret_cast<const uint4*>(bytes - lead);
#pragma unroll 1
  for (unsigned i = warp::lane(); i < chunks; i += warp::size)
    __pipeline_memcpy_async(&stage[i], &from[i], sizeof(uint4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncwarp();
  locate_fed(args, task, reinterpret_cast<const std::uint8_t*>(stage) + lead, all_extents[warp_index]);
}

/// Small events leave room for more warps.
std::uint32_t stage_chunks_for(std::uint32_t largest_fragment) {
  return divide_up<std::uint32_t>(std::min(largest_fragment, most_staged_bytes) + fed::word_bytes, sizeof(uint4));
}

std::size_t shared_bytes_for(std::uint32_t stage_chunks) {
  return std::size_t{warps_per_block} * stage_chunks * sizeof(uint4);
}

}  // namespace

Located locate(const RawEventView& raw, const std::shared_ptr<const Cabling>& cabling, const UnpackConfig& config,
               const TallyView& tally, const Stream& stream) {
  DeviceBlock<ChannelLocsView> locs({raw.shape.events, cabling->host().shape.rows}, stream);
  Findings<Place::device> findings(raw.shape.events, config.medians, stream);
  const Arguments args{.raw = raw,
                       .cabling = cabling->device(),
                       .rules = mode_rules(config.legacy),
                       .policy = {config, cabling->host()},
                       .tally = tally,
                       .stage_chunks = stage_chunks_for(raw.shape.largest_fragment),
                       .places = ChannelLocsView(locs.view()).places.data(),
                       .fed_reasons = findings.status().feds.data(),
                       .channel_reasons = findings.status().channels.data(),
                       .medians = findings.medians()};
  launch(locate_kernel,
         {{fed_count / warps_per_block, raw.shape.events}, block_threads, shared_bytes_for(args.stage_chunks)}, stream,
         args);
  return std::move(findings).finish(std::move(locs), cabling);
}

KernelAttributes locate_attributes() {
  return query_kernel("locate", reinterpret_cast<const void*>(locate_kernel), block_threads,
                      shared_bytes_for(stage_chunks_for(most_staged_bytes)));
}

}  // namespace stripunpack::gpu
