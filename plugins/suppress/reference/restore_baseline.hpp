#pragma once

#include <vector>

namespace stripunpack::reference {

struct Strip {
  int value;
  float noise;
  bool is_bad;
};

using Apv = std::vector<Strip>;

/// Whether the flat stretches of an APV lie at different heights, or all far below 0.
bool is_distorted(const Apv& strips);

/// Takes the baseline off the values, from which `common_mode` has not been subtracted.
void restore_baseline(Apv& strips, float common_mode);

}  // namespace stripunpack::reference
