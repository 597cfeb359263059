#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "cuda_utils/portability.hpp"

namespace stripunpack {

/// An implementation of the algorithms. All give the same bytes in the same order.
enum class Backend : std::uint8_t {
  reference,  ///< plain serial code that reads like the format's description
  cpu,        ///< vectorised
  cuda,       ///< warp-level kernels
};

inline constexpr std::array<std::string_view, 3> backend_names{"reference", "cpu", "cuda"};

constexpr std::string_view name_of(Backend backend) { return backend_names[static_cast<std::size_t>(backend)]; }

/// Where a back end wants its input, and leaves its results.
constexpr Place place_of(Backend backend) { return backend == Backend::cuda ? Place::device : Place::host; }

}  // namespace stripunpack
