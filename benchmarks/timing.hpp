#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace stripunpack::bench {

inline double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

/// The median of what `measure()` returns, after it has run a quarter as often again to warm up.
template <class Measure>
double median_of(int repeats, Measure measure) {
  for (int i = 0; i < (repeats / 4) + 1; ++i) measure();
  std::vector<double> values(repeats);
  std::ranges::generate(values, measure);
  return median(values);
}

}  // namespace stripunpack::bench
