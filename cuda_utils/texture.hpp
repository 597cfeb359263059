#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include "cuda_utils/copy.hpp"

namespace stripunpack {

/// What a kernel reads a `Texture` through.
template <class T>
struct TextureView {
  unsigned long long object = 0;

#ifdef __CUDACC__
  /// An element of a linear texture.
  __device__ T operator[](std::uint32_t index) const { return tex1Dfetch<T>(object, static_cast<int>(index)); }
  /// An element of a pitched texture.
  __device__ T operator()(std::uint32_t row, std::uint32_t column) const {
    return tex2D<T>(object, static_cast<float>(column), static_cast<float>(row));
  }
#endif
};

namespace detail {

struct TextureElement {
  int bytes;
  bool is_float;
};

std::shared_ptr<const unsigned long long> make_texture(void* address, std::size_t elements, TextureElement element,
                                                       const Pitched* shape);

}  // namespace detail

/// Owns a texture object over device memory, which must outlive it. Kernels that read it must end before it does.
template <class T>
class Texture {
  static_assert(std::is_same_v<T, float> || (std::is_unsigned_v<T> && sizeof(T) <= 4));

 public:
  Texture() = default;
  /// A linear texture.
  explicit Texture(DeviceSpan<T> elements) : object_(make(elements, nullptr)) {}
  /// A pitched texture. Take its shape from `pitched`.
  Texture(DeviceSpan<T> elements, const Pitched& shape) : object_(make(elements, &shape)) {}

  /// A shape whose rows are aligned as the texture units need.
  static Pitched pitched(std::size_t width, std::size_t height) {
    return {width, height, round_up(width, block_alignment / sizeof(T))};
  }

  TextureView<T> view() const { return {object_ ? *object_ : 0}; }

 private:
  static auto make(DeviceSpan<T> elements, const Pitched* shape) {
    return detail::make_texture(elements.data, elements.size, {sizeof(T), std::is_same_v<T, float>}, shape);
  }

  std::shared_ptr<const unsigned long long> object_;
};

}  // namespace stripunpack
