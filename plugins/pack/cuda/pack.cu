// A block for each FED and a warp for each of its units, with a lane for each digi. One kernel measures the units, and
// after a scan of the FEDs' sizes the other writes them.

#include "cuda_utils/device_scan.cuh"
#include "cuda_utils/launch.cuh"
#include "plugins/pack/packing.hpp"
#include "plugins/pack/rules.hpp"
#include "plugins/unpack/cuda/warp_checks.cuh"

namespace stripunpack::gpu {
namespace {

using namespace packing;

constexpr unsigned block_threads = units_per_fed * warp::size;

struct Arguments {
  RawEventView raw;
  DigisView digis;
  FedSizes* sizes;  ///< for each FED of each event
  PackedFedsView to;
};

__device__ std::uint32_t event() { return blockIdx.y; }
__device__ std::uint32_t fed_id() { return first_fed_id + blockIdx.x; }
__device__ std::uint32_t fed_index() { return (event() * fed_count) + blockIdx.x; }

/// It is not yet open. That of a FED which is absent or not cabled is empty.
__device__ __forceinline__ FedBuffer input_buffer(const Arguments& args) {
  const Fragment fragment = args.raw.fragments[fed_index()];
  const bool is_taken = fragment.is_present() && args.digis.cabling.fed_is_cabled[blockIdx.x];
  return {args.raw.bytes.data() + fragment.offset, is_taken ? fragment.size : 0};
}

__device__ __forceinline__ bool has_ten_bits(const DigisView& digis) {
  bool needs = false;
  for (unsigned channel = warp::lane(); channel < channels_per_fed; channel += warp::size)
    needs = needs_ten_bits(digis, event(), input_of(fed_id(), channel)) || needs;
  return warp::any(needs);
}

/// Lane `c` gets those of the unit's channel `c`.
__device__ __forceinline__ Range digis_of_channels(const DigisView& digis, unsigned unit) {
  if (warp::lane() >= channels_per_unit) return {};
  return digis_of(digis, event(), input_of(fed_id(), (unit * channels_per_unit) + warp::lane()));
}

__device__ __forceinline__ Range range_of_lane(Range range, unsigned lane) {
  return {warp::from_lane(range.begin, lane), warp::from_lane(range.end, lane)};
}

/// Calls `visit(i, place, before, digi)` on all lanes, for 32 digis at a time. `place` is that of digi `i` in its
/// group.
template <class Visit>
__device__ __forceinline__ void for_each_digi(const DigisView& digis, Range channel, Visit visit) {
  std::uint32_t group_begin = 0;  // of the last group so far
#pragma unroll 1
  for (std::uint32_t i = channel.begin + warp::lane(); i - warp::lane() < channel.end; i += warp::size) {
    const Digi before = digi_at(digis, channel, i - 1);
    const Digi digi = digi_at(digis, channel, i);
    const unsigned beginnings = warp::ballot(!share_group(before, digi)) & warp::lanes_up_to_here();
    const std::uint32_t place = beginnings != 0 ? warp::lane() - warp::last_lane(beginnings) : i - group_begin;
    group_begin = warp::from_lane(i - place, warp::size - 1);
    visit(i, place, before, digi);
  }
}

__device__ __forceinline__ std::uint32_t measure_unit(const DigisView& digis, unsigned unit) {
  const PayloadWriter writer{nullptr, has_ten_bits(digis)};
  const Range channels = digis_of_channels(digis, unit);
  std::uint32_t bytes = 0;
#pragma unroll 1
  for (unsigned channel = 0; channel < channels_per_unit; ++channel) {
    for_each_digi(digis, range_of_lane(channels, channel), [&](std::uint32_t, std::uint32_t place, Digi, Digi digi) {
      if (digi.adc != 0) bytes += writer.bytes_of_digi(place);
    });
  }
  return (channels_per_unit * fed::zs_header_bytes) + warp::sum(bytes);
}

__global__ void __launch_bounds__(block_threads) measure_kernel(const __grid_constant__ Arguments args) {
  const unsigned unit = warp::index_in_block();
  FedBuffer input = input_buffer(args);
  const bool is_rebuilt = open(input);
  const std::uint32_t bytes = is_rebuilt && has_unit(input, unit) ? measure_unit(args.digis, unit) : 0;
  if (warp::lane() == 0) args.sizes[fed_index()].units[unit] = bytes;
  if (threadIdx.x == 0) args.sizes[fed_index()].headers = is_rebuilt ? input.payload_begin() : 0;
}

__device__ __forceinline__ void write_unit(const DigisView& digis, unsigned unit, PayloadWriter writer,
                                           std::uint32_t end) {
  const Range channels = digis_of_channels(digis, unit);
  Range own_channel{};  // lane `c` keeps the positions of channel `c`, and writes its header
#pragma unroll 1
  for (unsigned channel = 0; channel < channels_per_unit; ++channel) {
    const Range range = range_of_lane(channels, channel);
    const std::uint32_t begin = end;
    end += fed::zs_header_bytes;
    for_each_digi(digis, range, [&](std::uint32_t i, std::uint32_t place, Digi before, Digi digi) {
      const bool is_last = !share_group(digi, digi_at(digis, range, i + 1));
      const std::uint32_t bytes = digi.adc != 0 ? writer.bytes_of_digi(place) : 0;
      const auto [bytes_before, total] = warp::sum_scan(bytes);
      if (bytes != 0) writer.put_digi(end + bytes_before + bytes, place, before, digi, is_last);
      end += total;
    });
    if (warp::lane() == channel) own_channel = {begin, end};
  }
  if (warp::lane() < channels_per_unit) writer.put_channel_header(own_channel);
  if (warp::lane() == 0) writer.pad_unit(end);
}

__global__ void __launch_bounds__(block_threads) pack_kernel(const __grid_constant__ Arguments args) {
  const unsigned unit = warp::index_in_block();
  const FedSizes& sizes = args.sizes[fed_index()];
  if (sizes.headers == 0) return;
  std::uint8_t* buffer = PackedFedsView(args.to).bytes.data() + args.to.fed_offsets[fed_index()];
  if (sizes.units[unit] != 0) write_unit(args.digis, unit, {buffer, has_ten_bits(args.digis)}, sizes.unit_begin(unit));

  // The first warp writes the frame, and when the payload is complete, the CRC.
  auto* words = reinterpret_cast<std::uint64_t*>(buffer);
  std::uint64_t& trailer = words[(sizes.total() / fed::word_bytes) - 1];
  if (FedBuffer input = input_buffer(args); unit == 0 && open(input)) {
    if (warp::lane() < sizes.headers / fed::word_bytes)
      words[warp::lane()] = header_word(input, warp::lane(), fed_id(), sizes);
    if (warp::lane() == 0) trailer = trailer_word(input, sizes);
  }
  __syncthreads();
  if (unit != 0) return;
  const std::uint32_t crc = crc_of(FedBuffer(buffer, sizes.total()));
  __syncwarp();  // all have read the trailer
  if (warp::lane() == 0) trailer = replaced<fed::trailer::Crc>(trailer, crc);
}

struct SizeOfFed {
  const FedSizes* sizes;
  __device__ std::uint32_t operator()(std::uint32_t index) const { return sizes[index].total(); }
};

}  // namespace

PackedFeds pack(RawEvent& raw, Digis& digis, const Stream& stream) {
  const DigisView from = digis.device(stream);
  DeviceBlock<PackedFedsView> to(packed_shape(from.shape), stream);
  const auto sizes = make_device_unique<FedSizes[]>(std::size_t{from.shape.events} * fed_count, stream);
  const Arguments args{raw.device(stream), from, sizes.get(), to.view()};
  const Grid by_fed{{fed_count, from.shape.events}, block_threads};
  launch(measure_kernel, by_fed, stream, args);
  scan_offsets(SizeOfFed{sizes.get()}, to.view().fed_offsets, stream);
  launch(pack_kernel, by_fed, stream, args);
  return {std::move(to), digis.cabling()};
}

std::vector<KernelAttributes> pack_attributes() {
  return {query_kernel("measure units", reinterpret_cast<const void*>(measure_kernel), block_threads),
          query_kernel("pack", reinterpret_cast<const void*>(pack_kernel), block_threads)};
}

}  // namespace stripunpack::gpu
