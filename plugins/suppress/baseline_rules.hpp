#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "dataformats/conditions.hpp"

// The decisions of baseline restoration, for the cpu and cuda back ends.
//
// An APV's flat stretches are cut into *pieces*, whose ends become *points*. If the pieces lie at different heights,
// the points are cleaned: dips are added, and then steep steps and peaks removed. The baseline joins the points.

namespace stripunpack::baseline {

/// A strip's floor is the least value from so many strips before it to so many after.
inline constexpr int floor_before = 4;
inline constexpr int floor_after = 3;
inline constexpr int piece_strips = 5;
/// With fewer points the baseline is the common mode.
inline constexpr int least_points = 4;

/// Its strip counts within the APV.
struct alignas(4) Point {
  std::int16_t strip;
  std::int16_t level;

  STRIPUNPACK_HD static Point at(int strip, int level) {
    return {static_cast<std::int16_t>(strip), static_cast<std::int16_t>(level)};
  }
};

/// Outside hybrid mode, only such an APV is looked at.
STRIPUNPACK_HD bool is_dragged_down(int doubled_offset) { return doubled_offset < 2 * -20; }

STRIPUNPACK_HD bool is_flat(int value, int floor, StripNoise strip) {
  return static_cast<float>(value) - std::min(static_cast<float>(floor), 999.9F) < 4 * strip.noise();
}

/// With a bit for each strip: the runs of five or more flat ones, without their ends. A bit depends on three to a side.
template <class Bits>
STRIPUNPACK_HD Bits strips_in_pieces(Bits flat) {
  const Bits middles = (flat >> 2U) & (flat >> 1U) & flat & (flat << 1U) & (flat << 2U);
  return (middles >> 1U) | middles | (middles << 1U);
}

STRIPUNPACK_HD float mean_of(int sum, int strips) { return static_cast<float>(sum) / static_cast<float>(strips); }

/// Of the highest and the lowest mean of a piece.
STRIPUNPACK_HD bool is_distorted(float top, float bottom) { return std::max(top, 0.0F) - bottom > 20; }

STRIPUNPACK_HD float slope_between(Point from, Point to) {
  return static_cast<float>(to.level - from.level) / static_cast<float>(to.strip - from.strip);
}

/// Whether a strip that is no point lies well below the line through `points`. `next` is the first point after it.
STRIPUNPACK_HD bool is_dip(const Point* points, int count, int next, Point here, StripNoise strip) {
  const Point from = points[std::max(next - 1, 0)];
  const Point to = points[std::min(next, count - 1)];
  auto line = static_cast<float>(from.level);
  if (next == 0) {
    if (to.strip <= 3) return false;
  } else if (next == count) {
    if (from.strip >= 125) return false;
  } else {
    if (to.strip - from.strip <= 3 || std::abs(to.level - from.level) <= 4) return false;
    line += slope_between(from, to) * static_cast<float>(here.strip - from.strip);
  }
  return static_cast<float>(here.level) < line - (2 * strip.noise());
}

/// Of two points with a slope of more than 2 between them, the higher goes. Returns the new count.
STRIPUNPACK_HD int remove_steep_steps(Point* points, int count) {
  int last = 0;
  Point from = points[0];
  STRIPUNPACK_NO_UNROLL
  for (int i = 1; i < count; ++i) {
    const Point to = points[i];
    while (from.level - to.level > 2 * (to.strip - from.strip) && --last >= 0) from = points[last];
    if (last < 0 || to.level - from.level <= 2 * (to.strip - from.strip)) points[++last] = from = to;
  }
  return last + 1;
}

STRIPUNPACK_HD bool is_peak(Point before, Point point, Point after) {
  return point.level - std::max(before.level, after.level) > 40;
}

/// Returns the new count.
STRIPUNPACK_HD int remove_peaks(Point* points, int count) {
  int last = 0;
  STRIPUNPACK_NO_UNROLL
  for (int i = 1; i < count; ++i) {
    if (i + 1 == count || !is_peak(points[last], points[i], points[i + 1])) points[++last] = points[i];
  }
  return last + 1;
}

/// Writes the baseline from one point up to the next. It is a running sum, since a product would round differently.
STRIPUNPACK_HD void draw_line(Point from, Point to, std::int16_t* levels) {
  const float slope = slope_between(from, to);
  auto level = static_cast<float>(from.level);
  STRIPUNPACK_NO_UNROLL
  for (int strip = from.strip; strip < to.strip; ++strip, level += slope)
    levels[strip] = static_cast<std::int16_t>(level);
}

/// The value goes through the subtraction of the common mode and back, which cuts off a half twice.
STRIPUNPACK_HD int subtract(int value, int doubled_offset, int level) {
  return ((((2 * value) - doubled_offset) / 2 * 2) + doubled_offset - (2 * level)) / 2;
}

}  // namespace stripunpack::baseline
