#include "plugins/suppress/reference/restore_baseline.hpp"

#include <algorithm>
#include <cstdlib>

namespace stripunpack::reference {
namespace {

constexpr int last_strip = 127;

struct Piece {
  int first;
  int last;
  float mean;
};

struct Point {
  int strip;
  int level;
};

using Points = std::vector<Point>;

bool is_flat(const Apv& strips, int here) {
  float floor = 999.9F;
  for (int i = std::max(here - 4, 0); i <= std::min(here + 3, last_strip); ++i)
    floor = std::min(floor, static_cast<float>(strips[i].value));
  return static_cast<float>(strips[here].value) - floor < 4 * strips[here].noise;
}

std::vector<Piece> find_pieces(const Apv& strips) {
  std::vector<Piece> pieces;
  for (int begin = 0, end = 0; begin <= last_strip; begin = ++end) {
    while (end <= last_strip && is_flat(strips, end)) ++end;
    if (end - begin < 5) continue;
    for (int first = begin + 1; first < end - 1; first += 5) {
      const int last = std::min(first + 4, end - 2);
      int sum = 0;
      for (int i = first; i <= last; ++i) sum += strips[i].value;
      pieces.push_back({first, last, static_cast<float>(sum) / static_cast<float>(last - first + 1)});
    }
  }
  return pieces;
}

bool are_distorted(const std::vector<Piece>& pieces) {
  if (pieces.empty()) return false;
  const auto [bottom, top] = std::ranges::minmax(pieces, {}, &Piece::mean);
  return std::max(top.mean, 0.0F) - bottom.mean > 20;
}

float slope(Point from, Point to) {
  return static_cast<float>(to.level - from.level) / static_cast<float>(to.strip - from.strip);
}

Points with_dips(const Points& points, const Apv& strips) {
  Points all = points;
  const auto add_if_below = [&](int strip, float line) {
    if (static_cast<float>(strips[strip].value) < line - (2 * strips[strip].noise))
      all.push_back({strip, strips[strip].value});
  };
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    const Point from = points[i];
    const Point to = points[i + 1];
    if (to.strip - from.strip <= 3 || std::abs(to.level - from.level) <= 4) continue;
    for (int k = 1; from.strip + k < to.strip; ++k)
      add_if_below(from.strip + k, static_cast<float>(from.level) + (slope(from, to) * static_cast<float>(k)));
  }
  if (const Point first = points.front(); first.strip > 3) {
    for (int strip = 0; strip < first.strip; ++strip) add_if_below(strip, static_cast<float>(first.level));
  }
  if (const Point last = points.back(); last.strip < 125) {
    for (int strip = last.strip + 1; strip <= last_strip; ++strip) add_if_below(strip, static_cast<float>(last.level));
  }
  std::ranges::sort(all, {}, &Point::strip);
  return all;
}

void remove_steep_steps(Points& points) {
  for (int here = 0; here + 1 < std::ssize(points);) {
    const float to_next = slope(points[here], points[here + 1]);
    if (to_next > 2) {
      points.erase(points.begin() + here + 1);
    } else if (to_next < -2) {
      points.erase(points.begin() + here);
      here = std::max(here - 1, 0);
    } else {
      ++here;
    }
  }
}

void remove_peaks(Points& points) {
  for (int here = 0; here + 2 < std::ssize(points);) {
    const int next = points[here + 1].level;
    if (next - points[here].level > 40 && next - points[here + 2].level > 40) {
      points.erase(points.begin() + here + 1);
    } else {
      ++here;
    }
  }
}

std::vector<int> join(const Points& points) {
  std::vector<int> baseline(points.front().strip, points.front().level);
  for (std::size_t i = 0; i + 1 < points.size(); ++i) {
    auto level = static_cast<float>(points[i].level);
    for (int strip = points[i].strip; strip < points[i + 1].strip; ++strip) {
      baseline.push_back(static_cast<int>(level));
      level += slope(points[i], points[i + 1]);
    }
  }
  baseline.resize(last_strip + 1, points.back().level);
  return baseline;
}

}  // namespace

bool is_distorted(const Apv& strips) { return are_distorted(find_pieces(strips)); }

void restore_baseline(Apv& strips, float common_mode) {
  const std::vector<Piece> pieces = find_pieces(strips);
  Points points;
  for (const Piece& piece : pieces) {
    points.push_back({piece.first, static_cast<int>(piece.mean)});
    if (piece.last != piece.first) points.push_back({piece.last, static_cast<int>(piece.mean)});
  }
  if (are_distorted(pieces)) {
    points = with_dips(points, strips);
    remove_steep_steps(points);
    remove_peaks(points);
  }
  const std::vector<int> baseline =
      points.size() < 4 ? std::vector(strips.size(), static_cast<int>(common_mode)) : join(points);
  for (std::size_t i = 0; i < strips.size(); ++i) {
    const auto subtracted = static_cast<int>(static_cast<float>(strips[i].value) - common_mode);
    strips[i].value = static_cast<int>(static_cast<float>(subtracted) + common_mode - static_cast<float>(baseline[i]));
  }
}

}  // namespace stripunpack::reference
