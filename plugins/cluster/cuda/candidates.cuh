#pragma once

#include "cuda_utils/warp.cuh"
#include "plugins/cluster/cuda/sums.cuh"
#include "plugins/cluster/cuda/workspace.cuh"

namespace stripunpack::gpu {

/// Turns the digis of a chunk into live digis, in place, and notes where each candidate begins.
///
/// A lane takes four digis in a row, so that four share each exchange between lanes.
class CandidateFinder {
 public:
  /// `weights` begin at the tile's first APV.
  __device__ CandidateFinder(const TileRules& rules, const float* weights, Workspace& workspace)
      : rules_(rules), weights_(settled(weights)), workspace_(workspace) {}

  /// Returns the number of candidates.
  __device__ __forceinline__ unsigned find(unsigned count) {
    // Fills up the last quad, and then the last step.
    if (count + warp::lane() < round_up(count, per_lane)) workspace_.digis[count + warp::lane()] = {nothing};
    if (const unsigned quad = divide_up(count, per_lane) + warp::lane(); quad * per_lane < round_up(count, per_step))
      workspace_.quads[quad] = {nothing, nothing, nothing, nothing};
    __syncwarp();
#pragma unroll 1
    for (unsigned start = 0; start < count; start += per_step) {
      const uint4 words = workspace_.quads[(start / per_lane) + warp::lane()];
      Judged judged[per_lane]{judge({words.x}), judge({words.y}), judge({words.z}), judge({words.w})};
      find_beginnings(judged);
      keep(judged);
    }
    if (warp::lane() == 0) {
      workspace_.candidates.starts[found_ >> 16U] = found_ & 0xFFFFU;
      workspace_.candidates.sums[found_ & 0xFFFFU] = sums_;
    }
    __syncwarp();
    return found_ >> 16U;
  }

 private:
  static constexpr unsigned per_lane = 4;
  static constexpr unsigned per_step = per_lane * warp::size;
  static_assert(Workspace::most_digis % per_step == 0);
  static constexpr std::uint32_t nothing = KeyedDigi::removed;

  struct Judged {
    KeyedDigi digi;
    std::uint32_t amplitude;
    Sums sums;  ///< 0 unless it is live
    bool is_live;
    std::uint32_t begins;  ///< 1 if it is the first of a candidate
  };

  __device__ __forceinline__ Judged judge(KeyedDigi digi) const {
    const StripNoise strip{__ldg(&rules_.strips()[digi.key()].signed_noise)};
    const float weight = __ldg(&weights_[digi.key() / strips_per_apv]);
    const std::uint32_t adc = digi.adc() % 256;
    const auto signal = static_cast<float>(adc);
    // An integer is at least trunc(x) if the next one is above x. Floats are ordered as their bits, and with the sign
    // of a bad strip those are above all others.
    const float next = digi.is_removed() ? 0 : signal + 1;
    const auto reaches = [&](float threshold) {
      return __float_as_uint(next) > __float_as_uint(strip.signed_noise * fabsf(threshold));
    };
    const std::uint32_t scaled = __float2uint_rz((signal * weight) + 0.5F);
    const bool is_live = reaches(rules_.config().channel_threshold);
    const Sums sums = Sums::of(adc, strip.noise(), reaches(rules_.config().seed_threshold));
    return {digi, adc >= 254 ? adc : min(scaled, scaled > 1022 ? 255U : 254U), {is_live ? sums.word : 0}, is_live};
  }

  __device__ __forceinline__ void find_beginnings(Judged (&judged)[per_lane]) {
    std::uint32_t own_last = far_away;
    for (const Judged& one : judged) own_last = one.is_live ? one.digi.key() : own_last;
    std::uint32_t key_before = warp::last_below(own_last, own_last != far_away, last_key_);
    last_key_ = warp::from_lane(own_last != far_away ? own_last : key_before, warp::size - 1);

    for (Judged& one : judged) {
      // Nearly every digi follows on directly within its channel, or is out of reach.
      const std::uint32_t key = one.digi.key();
      const std::uint32_t step = key - key_before;
      // NOLINTBEGIN(readability-implicit-bool-conversion): && and || would become branches
      const bool may_begin = one.is_live & ((step != 1) | (key % strips_per_channel == 0));
      one.begins = may_begin ? 1 : 0;
      if (may_begin & (step <= reach_)) one.begins = rules_.is_bridged(key_before, key) ? 0 : 1;
      // NOLINTEND(readability-implicit-bool-conversion)
      key_before = one.is_live ? key : key_before;
    }
  }

  __device__ __forceinline__ void keep(const Judged (&judged)[per_lane]) {
    std::uint32_t own = 0;
    std::uint32_t own_sums = 0;
    for (const Judged& one : judged) {
      own += (one.begins << 16U) + (one.is_live ? 1 : 0);
      own_sums += one.sums.word;
    }
    const auto [before, total] = warp::sum_scan(own);
    const auto [sums_before, all_sums] = warp::sum_scan(own_sums);
    __syncwarp();  // all have read what is overwritten now
    std::uint32_t place = (found_ + before) & 0xFFFFU;
    std::uint32_t candidate = ((found_ + before) >> 16U) - 1;
    std::uint32_t sums = sums_ + sums_before;
    for (const Judged& one : judged) {
      candidate += one.begins;
      if (one.begins != 0) workspace_.candidates.starts[candidate] = place;
      if (one.is_live) workspace_.candidates.sums[place] = sums;
      if (one.is_live) workspace_.live[place++] = CandidateDigi::of(one.digi, one.amplitude, candidate);
      sums += one.sums.word;
    }
    sums_ += all_sums;
    found_ += total;
  }

  static constexpr std::uint32_t far_away = 1U << 31U;

  const TileRules& rules_;
  const float* weights_;
  Workspace& workspace_;
  std::uint32_t reach_ = longest_gap(rules_.config()) + 1;
  std::uint32_t found_ = 0;  ///< live digis in the low half, and candidates in the high
  std::uint32_t sums_ = 0;
  std::uint32_t last_key_ = far_away;  ///< of the last live digi
};

}  // namespace stripunpack::gpu
