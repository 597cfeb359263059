#pragma once

#include <array>
#include <cstdint>

#include "plugins/suppress/baseline_rules.hpp"

namespace stripunpack::cpu {

/// An APV's. They have 16 bits each, so that the compiler's vectors hold many.
using Values = std::array<std::int16_t, strips_per_apv>;

/// The points of an APV, cleaned if it is distorted.
class Baseline {
 public:
  Baseline(const Values& values, const StripNoise* strips);

  bool is_distorted() const { return is_distorted_; }
  /// Then it is the common mode.
  bool has_too_few_points() const { return count_ < baseline::least_points; }
  void subtract_from(Values& values, int doubled_offset) const;

 private:
  void find_points(const Values& values, const StripNoise* strips);
  void add_dips(const Values& values, const StripNoise* strips);

  std::array<baseline::Point, strips_per_apv> points_;
  int count_ = 0;
  bool is_distorted_ = false;
};

}  // namespace stripunpack::cpu
