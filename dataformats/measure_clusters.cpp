// Highway compiles this file once for each instruction set, and picks one when it is first called.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dataformats/measure_clusters.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

#include "dataformats/clusters.hpp"

HWY_BEFORE_NAMESPACE();
namespace stripunpack::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<std::int32_t, 16> ints;
constexpr hn::Rebind<float, decltype(ints)> floats;
using Ints = hn::Vec<decltype(ints)>;

/// A lane reads this many amplitudes at a time, so also a few after its cluster's last.
constexpr int word_amplitudes = 4;

/// A lane for each cluster from `first` on. One by one, each loop over amplitudes would end in a mispredicted branch.
HWY_INLINE void measure_vector(const ClustersView& clusters, std::size_t first, std::uint32_t* charges,
                               float* barycenters) {
  const auto* offsets = reinterpret_cast<const std::int32_t*>(&clusters.amplitude_offsets[first]);
  const auto* words = reinterpret_cast<const std::int32_t*>(&clusters.amplitudes[clusters.amplitude_offsets[first]]);
  const Ints begin = hn::Sub(hn::LoadU(ints, offsets), hn::Set(ints, offsets[0]));
  const Ints last = hn::Sub(hn::Sub(hn::LoadU(ints, offsets + 1), hn::LoadU(ints, offsets)), hn::Set(ints, 1));
  Ints charge = hn::Zero(ints);
  Ints moment = hn::Zero(ints);
  for (Ints place = hn::Zero(ints); !hn::AllTrue(ints, hn::Gt(place, last));) {
    Ints word = hn::GatherOffset(ints, words, hn::Add(begin, hn::Min(place, last)));
    for (int i = 0; i < word_amplitudes; ++i) {
      const Ints amplitude = hn::IfThenZeroElse(hn::Gt(place, last), hn::And(word, hn::Set(ints, 0xFF)));
      charge = hn::Add(charge, amplitude);
      moment = hn::Add(moment, hn::Mul(amplitude, place));
      word = hn::ShiftRight<8>(word);
      place = hn::Add(place, hn::Set(ints, 1));
    }
  }
  const Ints strip =
      hn::PromoteTo(ints, hn::LoadU(hn::Rebind<std::uint16_t, decltype(ints)>(), &clusters.first_strip[first]));
  const auto within = hn::Div(hn::ConvertTo(floats, moment), hn::ConvertTo(floats, charge));
  hn::StoreU(charge, ints, reinterpret_cast<std::int32_t*>(charges + first));
  hn::StoreU(hn::Add(hn::Add(hn::ConvertTo(floats, strip), within), hn::Set(floats, 0.5F)), floats,
             barycenters + first);
}

void measure_clusters(const ClustersView& clusters, std::span<std::uint32_t> charges, float* barycenters) {
  const std::size_t lanes = hn::Lanes(ints);
  std::size_t first = 0;
  // Every cluster has an amplitude, so with a few clusters to come, no lane reads past the column.
  for (; first + lanes + word_amplitudes <= charges.size(); first += lanes)
    measure_vector(clusters, first, charges.data(), barycenters);
  for (; first < charges.size(); ++first) {
    charges[first] = clusters.charge(first);
    barycenters[first] = clusters.barycenter(first);
  }
}

}  // namespace
}  // namespace stripunpack::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stripunpack {

HWY_EXPORT(measure_clusters);

void measure_clusters(const ClustersView& clusters, std::span<std::uint32_t> charges, float* barycenters) {
  HWY_DYNAMIC_DISPATCH(measure_clusters)(clusters, charges, barycenters);
}

}  // namespace stripunpack
#endif
