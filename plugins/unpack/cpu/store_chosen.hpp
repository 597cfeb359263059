// Highway's guard, which lets this header in once for each instruction set.
#if defined(STRIPUNPACK_STORE_CHOSEN_HPP) == defined(HWY_TARGET_TOGGLE)
#ifdef STRIPUNPACK_STORE_CHOSEN_HPP
#undef STRIPUNPACK_STORE_CHOSEN_HPP
#else
#define STRIPUNPACK_STORE_CHOSEN_HPP
#endif

#include <hwy/highway.h>

#include <array>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace stripunpack::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// For each mask of 8 lanes, the lanes that it has.
inline constexpr auto lanes_of_masks = [] {
  std::array<std::array<std::uint8_t, 8>, 256> all{};
  for (std::uint32_t mask = 0; mask < all.size(); ++mask) {
    for (std::uint32_t lane = 0, count = 0; lane < 8; ++lane) {
      if ((mask >> lane & 1U) != 0) all[mask][count++] = lane;
    }
  }
  return all;
}();

/// Stores a whole vector of 32-bit lanes, which begins with the `chosen` of the `values`.
///
/// Highway's `CompressStore` is slow on AMD's AVX-512. On narrower vectors, GCC copies the table of Highway 1.0's
/// `Compress` to the stack at each use.
template <class D>
HWY_INLINE void store_chosen(hn::Vec<D> values, hn::Mask<D> chosen, D d, hn::TFromD<D>* to) {
  if constexpr (hn::MaxLanes(D()) > 8) {
    hn::StoreU(hn::Compress(values, chosen), d, to);
  } else {
    std::array<std::uint8_t, 8> mask{};
    hn::StoreMaskBits(d, chosen, mask.data());
    const auto lanes = hn::LoadU(hn::Rebind<std::uint8_t, D>(), lanes_of_masks[mask[0]].data());
    const auto indices = hn::IndicesFromVec(d, hn::PromoteTo(hn::RebindToSigned<D>(), lanes));
    hn::StoreU(hn::TableLookupLanes(values, indices), d, to);
  }
}

}  // namespace stripunpack::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
