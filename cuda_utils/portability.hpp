#pragma once

#include <bit>
#include <cstdint>

/// Marks a small function that both the host and kernels call.
#ifdef __CUDACC__
#define STRIPUNPACK_HD __host__ __device__ __forceinline__
#else
#define STRIPUNPACK_HD inline
#endif

/// Stands before a short loop in such a function, which unrolling would only make longer on the GPU.
#ifdef __CUDA_ARCH__
#define STRIPUNPACK_NO_UNROLL _Pragma("unroll 1")
#else
#define STRIPUNPACK_NO_UNROLL
#endif

struct CUstream_st;
struct CUevent_st;

namespace stripunpack {

static_assert(std::endian::native == std::endian::little, "files and FED words are read in place");

/// Whether this build has the CUDA toolkit. Code that needs it stands under `if constexpr (with_cuda)`, so that
/// headers and host code are the same in both builds.
inline constexpr bool with_cuda = STRIPUNPACK_WITH_CUDA;

/// Where memory is.
enum class Place : std::uint8_t { host, device };

template <class T>
STRIPUNPACK_HD constexpr T divide_up(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
STRIPUNPACK_HD constexpr T round_up(T value, T multiple) {
  return divide_up(value, multiple) * multiple;
}

}  // namespace stripunpack
