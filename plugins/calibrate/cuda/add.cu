// A warp for each APV. It goes through the events of the batch in order, with the sums in registers, so nothing is
// atomic. Lane `l` has the slots `l`, `l + 32`, `l + 64` and `l + 96`.

#include "cuda_utils/launch.cuh"
#include "cuda_utils/warp_select.cuh"
#include "plugins/calibrate/add.hpp"
#include "plugins/calibrate/rules.hpp"
#include "plugins/unpack/rules/values.hpp"

namespace stripunpack::calibration {
namespace {

constexpr unsigned warps_per_block = 4;
constexpr unsigned block_threads = warps_per_block * warp::size;
constexpr unsigned per_lane = strips_per_apv / warp::size;

__device__ __forceinline__ unsigned slot(unsigned i) { return (i * warp::size) + warp::lane(); }

/// The sums of an APV. All lanes call each function together.
class WarpSums {
 public:
  __device__ WarpSums(const SumsView& sums, std::uint32_t apv) : apv_(apv), events_(sums.events[apv]) {
    if (events_ == 0) return;
    middle_levels_ = sums.middle_levels[apv];
    for (unsigned i = 0; i < per_lane; ++i) {
      provisional_[i] = sums.provisional[index(i)];
      values_[i] = sums.values[index(i)];
      squares_[i] = sums.deviations_squared[index(i)];
    }
  }

  __device__ std::uint32_t events() const { return events_; }

  __device__ __forceinline__ void add(const int (&values)[per_lane], HeldView held) {
    for (unsigned i = 0; i < per_lane; ++i) values_[i] += values[i];
    if (++events_ > held_events) return add_deviations(values);

    for (unsigned i = 0; i < per_lane; ++i) held.of(apv_, events_ - 1)[slot(i)] = values[i];
    if (events_ < held_events) return;
    for (unsigned i = 0; i < per_lane; ++i) provisional_[i] = provisional_pedestal(values_[i]);
#pragma unroll 1
    for (std::uint32_t event = 0; event < held_events; ++event) {
      int earlier[per_lane];
      for (unsigned i = 0; i < per_lane; ++i) earlier[i] = held.of(apv_, event)[slot(i)];
      add_deviations(earlier);
    }
  }

  __device__ __forceinline__ void store(SumsView sums) const {
    for (unsigned i = 0; i < per_lane; ++i) {
      sums.provisional[index(i)] = provisional_[i];
      sums.values[index(i)] = values_[i];
      sums.deviations_squared[index(i)] = squares_[i];
    }
    __syncwarp();  // all lanes have read the next two
    if (warp::lane() != 0) return;
    sums.events[apv_] = events_;
    sums.middle_levels[apv_] = middle_levels_;
  }

 private:
  __device__ std::uint32_t index(unsigned i) const { return (apv_ * strips_per_apv) + slot(i); }

  __device__ __forceinline__ void add_deviations(const int (&values)[per_lane]) {
    unsigned biased[per_lane];
    for (unsigned i = 0; i < per_lane; ++i) biased[i] = level_of(values[i], provisional_[i]) + bias;
    const auto [lower, upper] = warp::select<biased_bits>(biased, middle_rank);
    const int middle = static_cast<int>(lower + upper) - (2 * bias);
    middle_levels_ += middle;
    for (unsigned i = 0; i < per_lane; ++i)
      squares_[i] += deviation_squared(static_cast<int>(biased[i]) - bias, middle);
  }

  std::uint32_t apv_;
  std::uint32_t events_;
  std::int64_t middle_levels_ = 0;
  int provisional_[per_lane]{};
  std::uint32_t values_[per_lane]{};
  std::uint64_t squares_[per_lane]{};
};

__global__ void __launch_bounds__(block_threads)
    add_kernel(const std::uint8_t* bytes, const ChannelLocsView locs, const SumsView sums, const HeldView held) {
  const std::uint32_t apv = (blockIdx.x * warps_per_block) + warp::index_in_block();
  if (apv >= sums.shape.apvs) return;
  const auto place_in = [&](std::uint32_t event) {
    return locs.places[(event * locs.shape.rows) + (apv / apvs_per_channel)];
  };
  bool has_data = false;
  for (std::uint32_t event = warp::lane(); event < locs.shape.events; event += warp::size)
    has_data = has_data || is_summed(place_in(event), 0);
  if (!warp::any(has_data)) return;

  WarpSums own(sums, apv);
  for (std::uint32_t event = 0; event < locs.shape.events; ++event) {
    const ChannelPlace place = place_in(event);
    if (!is_summed(place, own.events())) continue;
    int values[per_lane];
    for (unsigned i = 0; i < per_lane; ++i) {
      const std::uint32_t bit =
          ((slot(i) * apvs_per_channel) + (apv % apvs_per_channel)) * fed::bits_of(place.packing());
      values[i] =
          static_cast<int>(read_value(bytes, place.position() + (bit / 8), bit % 8, place.flip(), place.packing()));
    }
    own.add(values, held);
  }
  own.store(sums);
}

}  // namespace

void add_on_gpu(const Addition& addition, const Stream& stream) {
  launch(add_kernel, {{divide_up(addition.sums.shape.apvs, warps_per_block)}, block_threads}, stream,
         addition.raw.bytes.data(), addition.locs, addition.sums, addition.held);
  stream.synchronize();  // the next batch is on another stream
}

KernelAttributes add_attributes() {
  return query_kernel("calibrate", reinterpret_cast<const void*>(add_kernel), block_threads);
}

}  // namespace stripunpack::calibration
