#pragma once

#include <cstdint>
#include <span>

#include "plugins/cluster/cpu/select_live.hpp"

namespace stripunpack::cpu {

/// A range of live digis that are bridged to each other, in one word.
struct Candidate {
  static constexpr std::uint32_t end_shift = 16;
  static constexpr std::uint32_t close_call_flag = 1U << 15U;

  std::uint32_t word;

  Range digis() const { return {word % close_call_flag, word >> end_shift}; }
  /// Otherwise it is certain to have a seed and to pass the cluster threshold.
  bool is_close_call() const { return (word & close_call_flag) != 0; }
};

/// Room for the steps from the live digis of a tile to its candidates.
struct Sieve {
  /// Running sums over live digis. They may wrap around, since only their differences count.
  struct Sums {
    ForDigis<std::uint32_t> signals;  ///< ADC values, and above them seeds
    ForDigis<std::uint32_t> variances;
  };

  alignas(64) ForDigis<std::uint8_t> amplitudes;  ///< of each live digi
  ForDigis<std::uint32_t> doubtful;               ///< the live digis that only the rules can say to be bridged or not
  ForDigis<std::uint32_t> is_first;               ///< for each live digi, all bits set if it begins a candidate
  Sums before_digi;
  ForDigis<std::uint32_t> begins;  ///< of each candidate, and the end of the last
  Sums before_candidate;
  ForDigis<Candidate> kept;
};

struct Sifted {
  std::span<const Candidate> candidates;
  const std::uint8_t* amplitudes;  ///< of each live digi
};

/// Finds the candidates, and keeps those that have a seed and may pass the cluster threshold. The result lies in
/// `room`.
Sifted sift_candidates(const LiveTile& live, const TileRules& rules, Sieve& room);

}  // namespace stripunpack::cpu
