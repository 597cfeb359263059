#pragma once

#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>

#include <cstdint>
#include <type_traits>

/// Helpers for a warp that works as a team, in one-dimensional blocks of whole warps.
///
/// All 32 lanes must call a helper together. Each names the full mask, so none relies on lanes running in step. Those
/// that write memory end with a barrier: when they return, every lane sees all that was written.
namespace stripunpack::warp {

inline constexpr unsigned size = 32;
inline constexpr unsigned all_lanes = 0xFFFFFFFFU;

__device__ __forceinline__ unsigned lane() { return threadIdx.x % size; }

/// The warp's number in its block. The shuffle lets the compiler keep it, and all that follows, in uniform registers.
__device__ __forceinline__ unsigned index_in_block() { return __shfl_sync(all_lanes, threadIdx.x / size, 0); }

/// The mask of the lanes before `end`, which is 0..32.
__device__ __forceinline__ unsigned lanes_before(unsigned end) { return __funnelshift_lc(all_lanes, 0, end); }
__device__ __forceinline__ unsigned lanes_below() { return lanes_before(lane()); }
__device__ __forceinline__ unsigned lanes_up_to_here() { return lanes_before(lane() + 1); }

/// The lowest lane of a mask; 32 if it is empty.
__device__ __forceinline__ unsigned first_lane(unsigned mask) { return __clz(static_cast<int>(__brev(mask))); }
/// The highest lane of a mask. For an empty one, a number that `from_lane` takes as some lane.
__device__ __forceinline__ unsigned last_lane(unsigned mask) { return 31 - __clz(static_cast<int>(mask)); }

__device__ __forceinline__ unsigned ballot(bool vote) { return __ballot_sync(all_lanes, static_cast<int>(vote)); }
__device__ __forceinline__ bool any(bool vote) { return __any_sync(all_lanes, static_cast<int>(vote)) != 0; }

/// The `value` that lane `source` has.
template <class T>
__device__ __forceinline__ T from_lane(T value, unsigned source) {
  return __shfl_sync(all_lanes, value, static_cast<int>(source));
}

/// The `value` of the nearest lower lane that `has` one, or else `fallback`.
template <class T>
__device__ __forceinline__ T last_below(T value, bool has, T fallback) {
  const unsigned lower = ballot(has) & lanes_below();
  const T nearest = from_lane(value, last_lane(lower));
  return lower != 0 ? nearest : fallback;
}

template <class T>
struct Scan {
  T before;  ///< over the lower lanes
  T total;   ///< over all lanes
};

/// Counts votes, which gives each voting lane its place in a list without gaps.
__device__ __forceinline__ Scan<unsigned> ballot_scan(bool vote) {
  const unsigned votes = ballot(vote);
  return {static_cast<unsigned>(__popc(votes & lanes_below())), static_cast<unsigned>(__popc(votes))};
}

// For a full warp CUB works in registers, and its storage is an empty formality.

template <class T>
__device__ __forceinline__ Scan<T> sum_scan(T value) {
  typename cub::WarpScan<T>::TempStorage unused;
  Scan<T> scan;
  cub::WarpScan<T>(unused).ExclusiveSum(value, scan.before, scan.total);
  return scan;
}

/// Every lane gets the result.
template <class T, class Operation>
__device__ __forceinline__ T reduce(T value, Operation operation) {
  typename cub::WarpReduce<T>::TempStorage unused;
  return from_lane(cub::WarpReduce<T>(unused).Reduce(value, operation), 0);
}

template <class T>
__device__ __forceinline__ T sum(T value) {
  return reduce(value, ::cuda::std::plus<>{});
}

/// CUB reduces in one instruction only with its own functor, whose name has changed.
template <class T>
__device__ __forceinline__ T minimum(T value) {
#if CUB_VERSION < 200800
  return reduce(value, cub::Min{});
#else
  return reduce(value, ::cuda::minimum<>{});
#endif
}

/// `to[i] = make(i)` for each `i` below `count`. A lane makes `Batch` values before it stores any, so that the loads in
/// `make` overlap.
template <unsigned Batch = 4, class T, class Make>
__device__ __forceinline__ void generate(T* to, unsigned count, Make make) {
#pragma unroll 1
  for (unsigned first = lane(); first < count; first += Batch * size) {
    T values[Batch];
    for (unsigned k = 0; k < Batch; ++k) {
      if (first + (k * size) < count) values[k] = make(first + (k * size));
    }
    for (unsigned k = 0; k < Batch; ++k) {
      if (first + (k * size) < count) to[first + (k * size)] = values[k];
    }
  }
  __syncwarp();
}

template <class T>
__device__ __forceinline__ void fill(T* to, unsigned count, std::type_identity_t<T> value) {
  generate<1>(to, count, [&](unsigned) { return value; });
}

template <class T>
__device__ __forceinline__ void iota(T* to, unsigned count, unsigned first) {
  generate<1>(to, count, [&](unsigned i) { return static_cast<T>(first + i); });
}

/// The two ranges are the same or do not overlap.
template <class From, class To, class Function>
__device__ __forceinline__ void transform(const From* from, unsigned count, To* to, Function function) {
  generate<sizeof(From) == 1 ? 8 : 4>(to, count, [&](unsigned i) { return function(from[i]); });
}

template <class T>
__device__ __forceinline__ void copy(const T* from, unsigned count, T* to) {
  transform(from, count, to, [](T value) { return value; });
}

}  // namespace stripunpack::warp
