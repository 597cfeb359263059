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

/// One `T` for each back end, in their order. Each algorithm lists its implementations in one.
template <class T>
struct ByBackend : std::array<T, 3> {
  constexpr const T& of(Backend backend) const { return (*this)[static_cast<std::size_t>(backend)]; }
};

struct BackendInfo {
  std::string_view name;
  Place place;  ///< where it wants its input, and leaves its results
};

inline constexpr ByBackend<BackendInfo> backends{
    {{{"reference", Place::host}, {"cpu", Place::host}, {"cuda", Place::device}}}};

constexpr std::string_view name_of(Backend backend) { return backends.of(backend).name; }
constexpr Place place_of(Backend backend) { return backends.of(backend).place; }

}  // namespace stripunpack
