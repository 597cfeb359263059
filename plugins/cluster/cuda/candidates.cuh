#pragma once

#include "cuda_utils/warp.cuh"
#include "plugins/cluster/cuda/sums.cuh"
#include "plugins/cluster/cuda/workspace.cuh"

namespace stripunpack::gpu {

/// Marks the first live digi of a candidate, in a bit that `LiveDigi` leaves free.
inline constexpr std::uint32_t begins_flag = 1U << 17U;

/// Turns the digis of a chunk into live digis, in place, and notes where each candidate begins.
///
/// A lane takes four digis in a row, so that four share each exchange between lanes. In a lane's masks, bit `i` stands
/// for its digi `i`.
class CandidateFinder {
 public:
  /// `weights` begin at the tile's first APV.
  __device__ CandidateFinder(const TileRules& rules, const float* weights, Workspace& workspace)
      : rules_(rules), weights_(weights), workspace_(workspace) {}

  /// Returns the number of candidates.
  __device__ __forceinline__ unsigned find(unsigned count) {
    // Fills up the last quad.
    if (count + warp::lane() < round_up(count, per_lane)) workspace_.digis[count + warp::lane()] = {nothing};
    __syncwarp();
#pragma unroll 1
    for (unsigned start = 0; start < count; start += per_lane * warp::size) {
      const unsigned first = start + (warp::lane() * per_lane);
      const uint4 words =
          first < count ? workspace_.quads[first / per_lane] : uint4{nothing, nothing, nothing, nothing};
      const Judged judged[per_lane]{judge({words.x}), judge({words.y}), judge({words.z}), judge({words.w})};
      keep(judged, find_beginnings(judged));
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
  static constexpr std::uint32_t nothing = KeyedDigi::removed;

  struct Judged {
    LiveDigi digi;
    Sums sums;  ///< 0 unless it is live
    bool is_live;
  };

  __device__ __forceinline__ Judged judge(KeyedDigi digi) const {
    const StripNoise strip{__ldg(&rules_.strips()[digi.key()].signed_noise)};
    const float weight = __ldg(&weights_[digi.key() / strips_per_apv]);
    const std::uint32_t adc = digi.adc() % 256;
    const auto signal = static_cast<float>(adc);
    // An integer is at least trunc(x) if the next one is above x.
    const auto reaches = [&](float threshold) { return signal + 1 > strip.noise() * threshold; };
    const std::uint32_t scaled = __float2uint_rz((signal * weight) + 0.5F);
    const std::uint32_t amplitude = min(scaled, scaled > 1022 ? 255U : 254U);
    const bool is_seed = reaches(rules_.config().seed_threshold);
    const bool is_live = !digi.is_removed() && !strip.is_bad() && reaches(rules_.config().channel_threshold);
    return {LiveDigi::of(digi.key(), adc, adc >= 254 ? adc : amplitude, is_seed),
            is_live ? Sums::of(adc, strip.noise(), is_seed) : Sums{}, is_live};
  }

  /// The mask of the digis that begin a candidate.
  __device__ __forceinline__ unsigned find_beginnings(const Judged (&judged)[per_lane]) {
    std::uint32_t own_last = far_away;
    for (const Judged& one : judged) own_last = one.is_live ? one.digi.key() : own_last;
    std::uint32_t key_before = warp::last_below(own_last, own_last != far_away, last_key_);
    last_key_ = warp::from_lane(own_last != far_away ? own_last : key_before, warp::size - 1);

    // Nearly every digi follows on directly within its channel, or is out of reach. The few others wait for the full
    // rule, so that the lanes go through it together.
    unsigned begins = 0;
    unsigned unsure = 0;
    std::uint32_t keys_before[per_lane];
    for (unsigned i = 0; i < per_lane; ++i) {
      const std::uint32_t key = judged[i].digi.key();
      const std::uint32_t gap = key - key_before - 1;
      const bool follows = gap == 0 && key % strips_per_channel != 0;
      if (judged[i].is_live && !follows) begins |= 1U << i;
      if (judged[i].is_live && !follows && gap <= longest_gap(rules_.config())) unsure |= 1U << i;
      keys_before[i] = key_before;
      if (judged[i].is_live) key_before = key;
    }
    for (; unsure != 0; unsure &= unsure - 1) {
      const unsigned bit = unsure & -unsure;
      std::uint32_t key = 0;
      for (unsigned i = 0; i < per_lane; ++i) {
        if (bit == 1U << i) key_before = keys_before[i], key = judged[i].digi.key();
      }
      if (rules_.is_bridged(key_before, key)) begins ^= bit;
    }
    return begins;
  }

  __device__ __forceinline__ void keep(const Judged (&judged)[per_lane], unsigned begins) {
    std::uint32_t own = __popc(begins) << 16U;
    std::uint32_t own_sums = 0;
    for (const Judged& one : judged) own += one.is_live ? 1 : 0, own_sums += one.sums.word;
    const auto [before, total] = warp::sum_scan(own);
    const auto [sums_before, all_sums] = warp::sum_scan(own_sums);
    __syncwarp();  // all have read what is overwritten now
    std::uint32_t place = (found_ + before) & 0xFFFFU;
    std::uint32_t sums = sums_ + sums_before;
    std::uint16_t* start = workspace_.candidates.starts + ((found_ + before) >> 16U);
    for (unsigned i = 0; i < per_lane; ++i) {
      const bool is_first = (begins >> i & 1U) != 0;
      if (is_first) *start++ = place, workspace_.candidates.sums[place] = sums;
      if (judged[i].is_live) workspace_.live[place++] = {judged[i].digi.word | (is_first ? begins_flag : 0)};
      sums += judged[i].sums.word;
    }
    sums_ += all_sums;
    found_ += total;
  }

  static constexpr std::uint32_t far_away = 1U << 31U;

  const TileRules& rules_;
  const float* weights_;
  Workspace& workspace_;
  std::uint32_t found_ = 0;  ///< live digis in the low half, and candidates in the high
  std::uint32_t sums_ = 0;
  std::uint32_t last_key_ = far_away;  ///< of the last live digi
};

}  // namespace stripunpack::gpu
