#pragma once

#include <cmath>

#include "plugins/suppress/baseline_rules.hpp"
#include "plugins/suppress/cuda/warp_apv.cuh"

namespace stripunpack::gpu {

/// The shared memory in which a warp restores a baseline.
struct BaselineRoom {
  baseline::Point points[strips_per_apv];
  std::int16_t levels[strips_per_apv];
};

/// The points of an APV. All lanes call each function together.
class WarpBaseline {
 public:
  /// Finds the points of the flat stretches.
  __device__ __forceinline__ WarpBaseline(const WarpApv& apv, BaselineRoom& room) : room_(room) {
    // The lane's values, and then those of the next. Past the APV's end they repeat, which changes no floor.
    int values[2 * per_lane];
    for (int i = 0; i < per_lane; ++i) {
      values[i] = apv.values[i];
      values[per_lane + i] = __shfl_down_sync(warp::all_lanes, apv.values[i], 1);
    }
    const Piece piece = find_piece(flat_strips(apv, values));
    int sum = 0;
    for (int i = 0; i < 2 * per_lane; ++i) sum += i >= piece.first && i < piece.first + piece.size ? values[i] : 0;
    const float mean = baseline::mean_of(sum, max(piece.size, 1));
    is_distorted_ = baseline::is_distorted(
        warp::reduce(mean, [](float a, float b) { return fmaxf(a, b); }),
        warp::reduce(piece.size == 0 ? INFINITY : mean, [](float a, float b) { return fminf(a, b); }));

    const auto [before, total] = warp::sum_scan(min(piece.size, 2));
    const int first = own_strip() + piece.first;
    __syncwarp();  // the room is free
    if (piece.size > 0) room_.points[before] = Point::at(first, static_cast<int>(mean));
    if (piece.size > 1) room_.points[before + 1] = Point::at(first + piece.size - 1, static_cast<int>(mean));
    __syncwarp();
    before_ = before;
    count_ = total;
  }

  __device__ bool is_distorted() const { return is_distorted_; }
  /// Then the baseline is the common mode.
  __device__ bool has_too_few_points() const { return count_ < baseline::least_points; }

  __device__ __forceinline__ void clean(const WarpApv& apv) {
    if (!is_distorted_) return;
    add_dips(apv);
    // Each removal decides on the next, so one lane makes them. Peaks are rare, and all lanes look for one first.
    if (warp::lane() == 0) count_ = baseline::remove_steep_steps(room_.points, count_);
    share_count();
    bool has_peak = false;
    for (int i = static_cast<int>(warp::lane()) + 1; i + 1 < count_; i += warp::size)
      has_peak = has_peak || baseline::is_peak(room_.points[i - 1], room_.points[i], room_.points[i + 1]);
    if (!warp::any(has_peak)) return;
    __syncwarp();
    if (warp::lane() == 0) count_ = baseline::remove_peaks(room_.points, count_);
    share_count();
  }

  __device__ __forceinline__ void subtract_from(WarpApv& apv, int doubled_offset) const {
    if (has_too_few_points()) {
      for (int& value : apv.values) value = baseline::subtract(value, doubled_offset, doubled_offset / 2);
      return;
    }
#pragma unroll 1
    for (int i = static_cast<int>(warp::lane()); i + 1 < count_; i += warp::size)
      baseline::draw_line(room_.points[i], room_.points[i + 1], room_.levels);
    __syncwarp();
    const Point first = room_.points[0];
    const Point last = room_.points[count_ - 1];
    for (int i = 0; i < per_lane; ++i) {
      const int strip = own_strip() + i;
      const int level = strip >= last.strip ? last.level : room_.levels[max(strip, first.strip)];
      apv.values[i] = baseline::subtract(apv.values[i], doubled_offset, level);
    }
  }

 private:
  using Point = baseline::Point;
  static constexpr int per_lane = WarpApv::per_lane;

  /// Pieces begin four strips apart at least, so at most one begins among a lane's strips.
  struct Piece {
    int first = 0;  ///< counted from the lane's first strip
    int size = 0;
  };

  __device__ static int own_strip() { return static_cast<int>(warp::lane()) * per_lane; }

  __device__ __forceinline__ static unsigned flat_strips(const WarpApv& apv, const int (&values)[2 * per_lane]) {
    static_assert(baseline::floor_before == per_lane && baseline::floor_after == per_lane - 1);
    int to_end[per_lane];  // the least from each strip to the lane's last
    to_end[per_lane - 1] = values[per_lane - 1];
    for (int i = per_lane - 2; i >= 0; --i) to_end[i] = min(values[i], to_end[i + 1]);
    int onwards = to_end[0];
    return WarpApv::mask_of([&](unsigned i) {
      onwards = min(onwards, values[i + baseline::floor_after]);
      const int floor = min(__shfl_up_sync(warp::all_lanes, to_end[i], 1), onwards);
      return baseline::is_flat(values[i], floor, apv.strips[i]);
    });
  }

  __device__ __forceinline__ static Piece find_piece(unsigned flat) {
    const unsigned own = (baseline::strips_in_pieces(WarpApv::with_neighbours(flat)) >> per_lane) & WarpApv::all_strips;
    const unsigned ahead = WarpApv::with_neighbours(own) >> per_lane;
    const unsigned breaks = ~own & WarpApv::all_strips;
    const int after_break = own_strip() + static_cast<int>(warp::last_lane(breaks)) + 1;
    // How far the lane's first strip is into its piece, if the run from the lanes before goes on.
    int place = (own_strip() - warp::last_below(after_break, breaks != 0, 0)) % baseline::piece_strips;
    Piece piece;
    for (int i = 0; i < per_lane; ++i) {
      const bool is_in_piece = (own >> i & 1U) != 0;
      if (is_in_piece && place % baseline::piece_strips == 0)
        piece = {i, min(static_cast<int>(warp::first_lane(~(ahead >> i))), baseline::piece_strips)};
      place = is_in_piece ? place + 1 : 0;
    }
    return piece;
  }

  __device__ __forceinline__ void add_dips(const WarpApv& apv) {
    // The last point of the lanes before may be on one of this lane's strips.
    int next = before_ > 0 && room_.points[before_ - 1].strip >= own_strip() ? before_ - 1 : before_;
    Point own[per_lane];
    const unsigned points = WarpApv::mask_of([&](unsigned i) {
      own[i] = Point::at(own_strip() + static_cast<int>(i), apv.values[i]);
      if (next == count_ || room_.points[next].strip != own[i].strip)
        return baseline::is_dip(room_.points, count_, next, own[i], apv.strips[i]);
      own[i] = room_.points[next++];
      return true;
    });
    auto [place, total] = warp::sum_scan(__popc(points));
    __syncwarp();  // all have read what is overwritten now
    for (int i = 0; i < per_lane; ++i) {
      if ((points >> i & 1U) != 0) room_.points[place++] = own[i];
    }
    __syncwarp();
    count_ = total;
  }

  __device__ void share_count() {
    __syncwarp();
    count_ = warp::from_lane(count_, 0);
  }

  BaselineRoom& room_;
  int before_;  ///< the points of the pieces that begin in lower lanes
  int count_;
  bool is_distorted_;
};

}  // namespace stripunpack::gpu
