#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace stripunpack {

/// SplitMix64 with integer distributions. Unlike those of <random>, they give the same values with every compiler.
class Random {
 public:
  /// Each pair of arguments gives a sequence of its own.
  explicit Random(std::uint64_t seed, std::uint64_t part = 0) : state_(mix(mix(seed) + part)) {}

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15U); }
  /// 0 to `count` - 1.
  std::uint32_t below(std::uint64_t count) { return ((next() >> 32U) * count) >> 32U; }
  std::uint32_t between(std::uint32_t least, std::uint32_t most) { return least + below(most - least + 1); }
  bool chance(double probability) { return static_cast<double>(next() >> 32U) < probability * 0x1p32; }
  /// Nearly a standard normal distribution: the scaled sum of eight bytes, which ends at 4.9.
  float normal() {
    constexpr std::uint64_t even_bytes = 0x00FF00FF00FF00FFU;
    const std::uint64_t bytes = next();
    const std::uint64_t sum = (((bytes & even_bytes) + (bytes >> 8U & even_bytes)) * 0x0001000100010001U) >> 48U;
    return (static_cast<float>(sum) - 1020) / 209.02F;
  }

  template <class T>
  void shuffle(std::vector<T>& values) {
    for (std::size_t left = values.size(); left > 1; --left) std::swap(values[left - 1], values[below(left)]);
  }

 private:
  static std::uint64_t mix(std::uint64_t value) {
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9U;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBU;
    return value ^ (value >> 31U);
  }

  std::uint64_t state_;
};

}  // namespace stripunpack
