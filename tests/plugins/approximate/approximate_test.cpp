#include <fmt/core.h>

#include "dataformats/detid.hpp"
#include "plugins/approximate/approximation.hpp"
#include "plugins/generate/detector.hpp"
#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

constexpr std::uint32_t tob_layer_1 = detid_base(Subdetector::tob) | 1U << 14U;
constexpr std::uint32_t tob_layer_5 = detid_base(Subdetector::tob) | 5U << 14U;

class Approximation : public OnBackend {
 protected:
  /// "position width mean_charge saturated", and if it gives a cluster " -> first_strip size amplitude barycenter".
  std::string there_and_back(std::uint16_t first_strip, const Bytes& amplitudes, std::uint32_t detid = tob_layer_1) {
    const std::array<Connection, 1> connections{{{50, 0, detid, 0}}};
    const auto size = static_cast<std::uint32_t>(amplitudes.size());
    HostBlock<ClustersView> block({1, 1, 1, size}, stream());
    ClustersView view = block.view();
    view.module_offsets[0] = view.amplitude_offsets[0] = 0;
    view.module_offsets[1] = view.counts[0] = 1;
    view.amplitude_offsets[1] = view.counts[1] = size;
    view.first_strip[0] = first_strip;
    std::ranges::copy(amplitudes, view.amplitudes.begin());
    Clusters clusters(std::move(block), Cabling::in_module_order(connections, stream()));

    ApproximateClusters stored = fetched(approximate(backend(), clusters, stream()));
    const RebuiltClusters rebuilt = fetched(rebuild(backend(), stored, stream()));
    const ApproximateClustersView there = stored.host();
    const RebuiltClustersView back = rebuilt.host();
    std::string text =
        fmt::format("{} {} {} {}", there.position[0], there.width[0], there.mean_charge[0], there.saturated[0]);
    if (back.of_module(0, 0).size() == 0) return text;
    return fmt::format("{} -> {} {} {} {}", text, back.first_strip[0], back.size[0], back.amplitude[0],
                       back.barycenter(0));
  }
};
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Approximation);

TEST_P(Approximation, KeepsPositionWidthAndMeanCharge) {
  EXPECT_EQ(there_and_back(10, {40, 9, 30}), "114 3 26 0 -> 9 3 26 11.4");
}

TEST_P(Approximation, RoundsAHalfUpAndStaysInsideTheModule) {
  EXPECT_EQ(there_and_back(0, {200, 20, 20}), "8 3 80 0 -> 0 3 80 0.8");
  EXPECT_EQ(there_and_back(510, {50, 50}), "5110 2 50 0 -> 509 2 50 511");
  EXPECT_EQ(there_and_back(510, {50, 50}, tob_layer_5), "5110 2 50 0 -> 510 2 50 511");
}

TEST_P(Approximation, SaturationNeedsThreeStripsInARow) {
  EXPECT_EQ(there_and_back(20, {254, 255, 254, 30}), "216 4 198 1 -> 19 4 198 21.6");
  EXPECT_EQ(there_and_back(20, {254, 254, 253, 254, 254}), "225 5 253 0 -> 20 5 253 22.5");
}

TEST_P(Approximation, WidthsWrapAndAWidthOfZeroGivesNoCluster) {
  EXPECT_EQ(there_and_back(0, Bytes(256, 7)), "1280 0 7 0");
  EXPECT_EQ(there_and_back(0, Bytes(258, 7)), "1290 2 7 0 -> 128 2 7 129");
}

TEST_P(Approximation, AClusterWithoutChargeIsAtZero) { EXPECT_EQ(there_and_back(9, {0}), "0 1 0 0 -> 0 1 0 0"); }

TEST(ModuleStrips, AreThoseOfTheRealModules) {
  std::map<std::uint32_t, std::uint32_t> strips;
  for (const Connection& connection : simulated::conditions().connections)
    strips[connection.detid] += strips_per_channel;
  for (const auto& [detid, count] : strips) ASSERT_EQ(strips_of_module(detid), count) << detid;
}

}  // namespace
}  // namespace stripunpack::testing
