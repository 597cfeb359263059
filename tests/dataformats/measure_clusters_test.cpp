#include <hwy/targets.h>

#include "dataformats/clusters.hpp"
#include "plugins/generate/random.hpp"
#include "tests/helpers/backends.hpp"

namespace stripunpack::testing {
namespace {

using MeasuringClusters = OnHost;

TEST_F(MeasuringClusters, EveryInstructionSetGivesTheBitsOfTheView) {
  Random random(3);
  for (const std::uint32_t count : {0, 1, 19, 20, 21, 1000}) {
    std::vector<std::uint32_t> offsets{0};
    for (std::uint32_t i = 0; i < count; ++i)
      offsets.push_back(offsets.back() + 1 + (i + 9 > count ? 0 : random.below(i % 50 == 0 ? 768 : 9)));
    const HostBlock<ClustersView> block({0, 0, count, offsets.back()}, stream());
    ClustersView view = block.view();
    std::ranges::copy(offsets, view.amplitude_offsets.begin());
    std::ranges::generate(view.first_strip, [&] { return random.below(768); });
    std::ranges::generate(view.amplitudes, [&] { return 1 + random.below(255); });

    for (const std::int64_t target : hwy::SupportedAndGeneratedTargets()) {
      SCOPED_TRACE(hwy::TargetName(target));
      hwy::SetSupportedTargetsForTest(target);
      std::vector<std::uint32_t> charges(count);
      std::vector<float> barycenters(count);
      measure_clusters(view, charges, barycenters.data());
      hwy::SetSupportedTargetsForTest(0);
      for (std::uint32_t i = 0; i < count; ++i) {
        ASSERT_EQ(charges[i], view.charge(i));
        ASSERT_EQ(barycenters[i], view.barycenter(i));
      }
    }
  }
}

}  // namespace
}  // namespace stripunpack::testing
