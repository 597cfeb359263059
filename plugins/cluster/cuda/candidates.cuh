#pragma once

#include "cuda_utils/warp.cuh"
#include "plugins/cluster/cuda/workspace.cuh"

namespace stripunpack::gpu {

/// Turns the digis of a chunk into live digis, in place, and notes where each candidate begins. A lane takes a digi.
class CandidateFinder {
 public:
  /// `weights` begin at the tile's first APV.
  __device__ CandidateFinder(const TileRules& rules, const float* weights, Workspace& workspace)
      : rules_(rules), weights_(weights), workspace_(workspace) {}

  /// Returns the number of candidates.
  __device__ __forceinline__ unsigned find(unsigned count) {
    // The noise comes from far away, so the loads for several steps are issued before the first is used.
    constexpr unsigned steps = 4;
    for (unsigned start = 0; start < count; start += steps * warp::size) {
      KeyedDigi digis[steps];
      StripNoise strips[steps];
      float weights[steps];
#pragma unroll
      for (unsigned k = 0; k < steps; ++k) {
        const unsigned i = start + (k * warp::size) + warp::lane();
        digis[k] = i < count ? workspace_.digis[i] : KeyedDigi{KeyedDigi::removed};
        strips[k] = {__ldg(&rules_.strips()[digis[k].key()].signed_noise)};
        weights[k] = __ldg(&weights_[digis[k].key() / strips_per_apv]);
      }
      __syncwarp();
#pragma unroll
      for (unsigned k = 0; k < steps; ++k) {
        if (k == 0 || start + (k * warp::size) < count) step(digis[k], strips[k], weights[k]);
      }
    }
    if (warp::lane() == 0) workspace_.candidates.starts[candidates_] = live_;
    __syncwarp();
    return candidates_;
  }

 private:
  __device__ __forceinline__ void step(KeyedDigi digi, StripNoise strip, float weight) {
    const ClusterConfig& config = rules_.config();
    const std::uint32_t adc =
        config.saturate && digi.adc() > 255 ? suppression::saturate(static_cast<int>(digi.adc())) : digi.adc() % 256;
    const auto signal = static_cast<float>(adc);
    // An integer is at least trunc(x) if the next one is above x.
    const auto reaches = [&](float threshold) { return signal + 1 > strip.noise() * threshold; };
    const bool is_live = !digi.is_removed() && !strip.is_bad() && reaches(config.channel_threshold);

    const unsigned live_lanes = warp::ballot(is_live);
    const unsigned live_below = live_lanes & warp::lanes_below();
    const unsigned place = live_ + __popc(live_below);
    const std::uint32_t key_below = warp::from_lane(digi.key(), warp::last_lane(live_below));
    const bool begins = is_live && !rules_.is_bridged(live_below != 0 ? key_below : last_key_, digi.key());
    const auto candidate = warp::ballot_scan(begins);
    if (is_live) {
      workspace_.live[place] =
          LiveDigi::of(digi.key(), adc, amplitude_of(adc, signal, weight), reaches(config.seed_threshold));
      workspace_.candidates.variances[place] = strip.noise() * strip.noise();
    }
    if (begins) workspace_.candidates.starts[candidates_ + candidate.before] = place;

    const std::uint32_t last_key = warp::from_lane(digi.key(), warp::last_lane(live_lanes));
    if (live_lanes != 0) last_key_ = last_key;
    live_ += __popc(live_lanes);
    candidates_ += candidate.total;
  }

  __device__ static std::uint32_t amplitude_of(std::uint32_t adc, float signal, float weight) {
    const std::uint32_t scaled = __float2uint_rz((signal * weight) + 0.5F);
    if (adc >= 254) return adc;
    return scaled > 1022 ? 255 : min(scaled, 254U);
  }

  const TileRules& rules_;
  const float* weights_;
  Workspace& workspace_;
  unsigned live_ = 0;
  unsigned candidates_ = 0;
  std::uint32_t last_key_ = 1U << 31U;  ///< of the last live digi; at first far from any
};

}  // namespace stripunpack::gpu
