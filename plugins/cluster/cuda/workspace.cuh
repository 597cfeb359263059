#pragma once

#include <cstdint>

#include "plugins/cluster/rules.hpp"
#include "plugins/suppress/cuda/warp_baseline.cuh"

namespace stripunpack::gpu {

/// A digi in one word, before it is known to be live.
struct KeyedDigi {
  static constexpr std::uint32_t removed = 1U << 15U;
  /// Hybrid emulation gives values past 10 bits.
  static constexpr unsigned adc_bits = 11;
  static constexpr std::uint32_t most_adc = (1U << adc_bits) - 1;

  std::uint32_t word;

  __device__ static KeyedDigi of(std::uint32_t key, std::uint32_t adc) { return {(key << LiveDigi::key_shift) | adc}; }
  __device__ std::uint32_t key() const { return word >> LiveDigi::key_shift; }
  __device__ std::uint32_t adc() const { return word & most_adc; }
  __device__ bool is_removed() const { return (word & removed) != 0; }
};

/// A live digi, with the number of its candidate in the chunk. Its ADC value and seed flag are in the running `Sums`.
struct CandidateDigi {
  std::uint32_t word;

  __device__ static CandidateDigi of(KeyedDigi digi, std::uint32_t amplitude, std::uint32_t candidate) {
    return {(digi.key() << LiveDigi::key_shift) | (candidate << 8U) | amplitude};
  }
  __device__ std::uint32_t key() const { return word >> LiveDigi::key_shift; }
  __device__ std::uint32_t candidate() const { return word >> 8U & 0x3FFU; }
  __device__ std::uint32_t amplitude() const { return word & 0xFFU; }
};

/// A warp's shared memory. It holds a *chunk* of a tile: as many whole modules as have `most_digis` digis together.
struct Workspace {
  static constexpr unsigned most_digis = max_strips_per_module;

  struct Candidates {
    std::uint32_t sums[most_digis + 4];    ///< for each live digi and the end, the `Sums` of those before
    std::uint16_t starts[most_digis + 8];  ///< of each candidate among the live digis, and the end of the last
  };
  static constexpr unsigned most_chunks = (sizeof(Candidates) / sizeof(uint4)) - 1;

  // Each step overwrites what the step before has left.
  union {
    uint4 quads[most_digis / 4];
    KeyedDigi digis[most_digis];
    CandidateDigi live[most_digis];
  };
  union {
    uint4 stage[most_chunks + 1];
    BaselineRoom baseline;
    Candidates candidates;
  };
};

}  // namespace stripunpack::gpu
