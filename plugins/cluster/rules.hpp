#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "cuda_utils/settled.hpp"
#include "dataformats/channel_kind.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/detid.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/suppress/rules.hpp"

// The decisions of clustering, for the cpu and cuda back ends. Both work on a `Tile` at a time, in which a strip is
// known by its *key*: 256 times its row in the tile, plus its strip in the channel.

namespace stripunpack {

/// A digi that has passed the channel threshold, in one word.
struct LiveDigi {
  static constexpr std::uint32_t amplitude_shift = 8;
  static constexpr std::uint32_t seed_flag = 1U << 16U;
  static constexpr std::uint32_t key_shift = 19;

  std::uint32_t word;  ///< the lowest byte is the ADC value

  STRIPUNPACK_HD static LiveDigi of(std::uint32_t key, std::uint32_t adc, std::uint32_t amplitude, bool is_seed) {
    return {(key << key_shift) | (is_seed ? seed_flag : 0) | (amplitude << amplitude_shift) | adc};
  }
  STRIPUNPACK_HD std::uint32_t key() const { return word >> key_shift; }
  STRIPUNPACK_HD std::uint32_t adc() const { return word & 0xFFU; }
  STRIPUNPACK_HD std::uint32_t amplitude() const { return word >> amplitude_shift & 0xFFU; }
};

/// The live digis of some whole modules, and the square of each one's noise.
struct LiveDigis {
  LiveDigi* digis;
  float* variances;
};

/// The strips of a cluster. A candidate that is rejected has a width of 0.
struct ClusterSpan {
  std::uint32_t first_key = 0;
  std::uint32_t width = 0;

  /// From the first live digi of a candidate, which is not empty, to its last.
  template <class Digi>
  STRIPUNPACK_HD static ClusterSpan of(const Digi* live, Range candidate) {
    const std::uint32_t first = live[candidate.begin].key();
    return {first, live[candidate.end - 1].key() - first + 1};
  }
};

/// The rows of a tile whose values can exceed 255, with a bit for each. Raw rows are not among them: zero suppression
/// makes 8-bit values of those.
struct WideRows {
  std::uint32_t all = 0;
  std::uint32_t ten_bit = 0;  ///< only these can have the mark of hybrid data

  STRIPUNPACK_HD static WideRows of(std::uint32_t row, ChannelKind kind, fed::Packing packing) {
    const std::uint32_t bit = kind == ChannelKind::zero_suppressed ? 1U << row : 0;
    return {packing != fed::Packing::bits8 ? bit : 0, packing == fed::Packing::bits10 ? bit : 0};
  }
  STRIPUNPACK_HD static bool has(std::uint32_t rows, std::uint32_t key) {
    return (rows >> (key / strips_per_channel) & 1U) != 0;
  }
};

/// The baseline of an APV that has more than `most_digis` digis.
struct Shot {
  static constexpr std::uint32_t most_digis = 64;

  std::uint32_t adc_64th;  ///< counted from the largest
  std::uint32_t adc_65th;
  bool is_8_bit;

  STRIPUNPACK_HD bool is_left_alone() const { return adc_65th == 0; }
  STRIPUNPACK_HD bool removes(std::uint32_t adc) const { return 2 * adc <= adc_64th + adc_65th; }
  STRIPUNPACK_HD std::uint32_t cleaned(std::uint32_t adc) const {
    return is_8_bit && adc >= 254 ? adc : ((2 * adc) - adc_64th - adc_65th) / 2;
  }
};

/// `value` or 0, without a branch. It is loaded either way, so the arrays have room to spare.
template <class T>
T load_if(bool wanted, const T& value) {
  return std::bit_cast<T>(std::bit_cast<std::uint32_t>(value) & -static_cast<std::uint32_t>(wanted));
}

/// The rules, with the calibrations of one tile.
class TileRules {
 public:
  STRIPUNPACK_HD TileRules(const ClusterConfig& config, const Tile& tile, const StripNoise* strips,
                           const std::uint32_t* detids)
      : config_(config),
        strips_(settled(strips + (std::size_t{tile.first_row} * strips_per_channel))),
        detids_(detids + tile.first_row),
        joined_(tile.joined) {}

  STRIPUNPACK_HD const ClusterConfig& config() const { return config_; }
  STRIPUNPACK_HD const StripNoise* strips() const { return strips_; }

  /// Whether two live digis, with none between them, are in one candidate.
  STRIPUNPACK_HD bool is_bridged(std::uint32_t key_before, std::uint32_t key) const {
    const std::uint32_t gap = key - key_before - 1;
    if (gap > longest_gap(config_) || (gap >= key % strips_per_channel && !is_joined(key))) return false;
    if (gap <= config_.max_holes) return true;
    do {
      if (!strips_[++key_before].is_bad()) return false;
    } while (key_before + 1 < key);
    return true;
  }

  STRIPUNPACK_HD bool passes_threshold(std::uint32_t charge, float variance) const {
    const auto signal = static_cast<float>(charge);
    return variance * (config_.cluster_threshold * config_.cluster_threshold) <= signal * signal;
  }

  STRIPUNPACK_HD bool is_narrow_enough(ClusterSpan span) const { return span.width <= config_.max_size; }

  /// Decides on the live digis of `candidate`, which is not empty.
  ClusterSpan judge(const LiveDigis& live, Range candidate) const {
    const ClusterSpan span = ClusterSpan::of(live.digis, candidate);
    return is_narrow_enough(span) && stands_out(live, candidate) ? finish(live.digis, candidate, span) : ClusterSpan{};
  }

  /// What the presets leave out, for a candidate that has passed all else: the charge cut, and bad strips at its ends.
  template <class Digi>
  STRIPUNPACK_HD ClusterSpan finish(const Digi* live, Range candidate, ClusterSpan span) const {
    if (config_.charge_cut > 0 && !passes_charge_cut(live, candidate)) return {};
    std::uint32_t first = span.first_key;
    std::uint32_t end = first + span.width;
    for (std::uint32_t i = 0; i < config_.max_adjacent_bad && follows_on(first) && strips_[first - 1].is_bad(); ++i)
      --first;
    for (std::uint32_t i = 0; i < config_.max_adjacent_bad && follows_on(end) && strips_[end].is_bad(); ++i) ++end;
    return {first, end - first};
  }
  STRIPUNPACK_HD bool needs_finish() const { return config_.charge_cut > 0 || config_.max_adjacent_bad != 0; }

 private:
  /// Whether the row of `key` continues the row before it.
  STRIPUNPACK_HD bool is_joined(std::uint32_t key) const {
    return (std::uint64_t{joined_} >> (key / strips_per_channel) & 1U) != 0;
  }
  /// Whether `key` and the key before it are neighbouring strips of a module.
  STRIPUNPACK_HD bool follows_on(std::uint32_t key) const { return key % strips_per_channel != 0 || is_joined(key); }

  /// The variances are added one by one in strip order, because any other order would round differently. Adding 0
  /// changes nothing, so the loop can go in fours, which is once for most candidates.
  bool stands_out(const LiveDigis& live, Range candidate) const {
    std::uint32_t flags = 0;
    std::uint32_t charge = 0;
    float variance = 0;
    const LiveDigi* digis = live.digis + candidate.begin;
    const float* variances = live.variances + candidate.begin;
    STRIPUNPACK_NO_UNROLL
    for (int left = static_cast<int>(candidate.size()); left > 0; left -= 4, digis += 4, variances += 4) {
      for (int i = 0; i < 4; ++i) {
        const LiveDigi digi{load_if(i < left, digis[i].word)};
        flags |= digi.word;
        charge += digi.adc();
        variance += load_if(i < left, variances[i]);
      }
    }
    return (flags & LiveDigi::seed_flag) != 0 && passes_threshold(charge, variance);
  }

  template <class Digi>
  STRIPUNPACK_HD bool passes_charge_cut(const Digi* live, Range candidate) const {
    std::uint32_t charge = 0;
    STRIPUNPACK_NO_UNROLL
    for (std::uint32_t i = candidate.begin; i < candidate.end; ++i) charge += live[i].amplitude();
    const float thickness = thickness_cm(detids_[live[candidate.begin].key() / strips_per_channel]);
    return static_cast<float>(charge) * (1.0F / thickness) > config_.charge_cut;
  }

  const ClusterConfig& config_;
  const StripNoise* strips_;
  const std::uint32_t* detids_;
  std::uint32_t joined_;
};

}  // namespace stripunpack
