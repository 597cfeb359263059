#include "plugins/suppress/cpu/restore_baseline.hpp"

#include <bit>
#include <limits>
#include <numeric>
#include <utility>

namespace stripunpack::cpu {
namespace {

using namespace baseline;

constexpr int end = strips_per_apv;
/// A bit for each strip of an APV.
__extension__ using StripBits = unsigned __int128;

StripBits flat_strips(const Values& values, const StripNoise* strips) {
  std::array<std::int16_t, floor_before + end + floor_after> padded;
  padded.fill(std::numeric_limits<std::int16_t>::max());
  std::ranges::copy(values, &padded[floor_before]);
  Values floors = values;
  for (int shift = 0; shift <= floor_before + floor_after; ++shift) {
    for (int i = 0; i < end; ++i) floors[i] = std::min(floors[i], padded[i + shift]);
  }
  std::array<std::uint8_t, end> flags;
  for (int i = 0; i < end; ++i) flags[i] = is_flat(values[i], floors[i], strips[i]) ? 1 : 0;
  StripBits flat = 0;
  for (int i = end - 1; i >= 0; --i) flat = (flat << 1U) | flags[i];
  return flat;
}

}  // namespace

Baseline::Baseline(const Values& values, const StripNoise* strips) {
  find_points(values, strips);
  if (!is_distorted_) return;
  add_dips(values, strips);
  count_ = remove_peaks(points_.data(), remove_steep_steps(points_.data(), count_));
}

void Baseline::find_points(const Values& values, const StripNoise* strips) {
  float top = 0;
  float bottom = std::numeric_limits<float>::infinity();
  StripBits left = strips_in_pieces(flat_strips(values, strips));
  for (int first = 0; left != 0;) {
    const int size = std::min(std::countr_one(static_cast<std::uint32_t>(left)), piece_strips);
    if (size != 0) {
      const float mean = mean_of(std::accumulate(&values[first], &values[first] + size, 0), size);
      top = std::max(top, mean);
      bottom = std::min(bottom, mean);
      points_[count_++] = Point::at(first, static_cast<int>(mean));
      if (size > 1) points_[count_++] = Point::at(first + size - 1, static_cast<int>(mean));
    }
    const int step = size != 0 ? size : std::countr_zero(static_cast<std::uint32_t>(left));
    left >>= step;
    first += step;
  }
  is_distorted_ = baseline::is_distorted(top, bottom);
}

void Baseline::add_dips(const Values& values, const StripNoise* strips) {
  const auto found = points_;
  const int found_count = std::exchange(count_, 0);
  for (int strip = 0, next = 0; strip < end; ++strip) {
    const Point here = Point::at(strip, values[strip]);
    if (next < found_count && found[next].strip == strip) {
      points_[count_++] = found[next++];
    } else if (is_dip(found.data(), found_count, next, here, strips[strip])) {
      points_[count_++] = here;
    }
  }
}

void Baseline::subtract_from(Values& values, int doubled_offset) const {
  Values levels;
  if (has_too_few_points()) {
    levels.fill(static_cast<std::int16_t>(doubled_offset / 2));
  } else {
    levels.fill(points_[count_ - 1].level);
    std::fill_n(levels.begin(), points_[0].strip, points_[0].level);
    for (int i = 0; i + 1 < count_; ++i) draw_line(points_[i], points_[i + 1], levels.data());
  }
  for (int i = 0; i < end; ++i) values[i] = static_cast<std::int16_t>(subtract(values[i], doubled_offset, levels[i]));
}

}  // namespace stripunpack::cpu
