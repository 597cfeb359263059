#include <stripunpack/cmssw.hpp>

#include "tests/api/hosting.hpp"

namespace stripunpack::testing {
namespace {

using namespace std::string_literals;

TEST(CmsswNames, AMenuBecomesSettingsThatAProcessorTakes) {
  const api::Settings settings = api::settings_from_cmssw({{"ConditionsLabel", ""s},
                                                           {"onDemand", true},
                                                           {"DoAPVEmulatorCheck", true},
                                                           {"LegacyUnpacker", false},
                                                           {"HybridZeroSuppressed", false},
                                                           {"Algorithm", "ThreeThresholdAlgorithm"s},
                                                           {"ChannelThreshold", 2.1},
                                                           {"SeedThreshold", 3.5},
                                                           {"ClusterThreshold", 5.0},
                                                           {"MaxSequentialHoles", 1.0},
                                                           {"MaxSequentialBad", 2.0},
                                                           {"MaxAdjacentBad", 3.0},
                                                           {"MaxClusterSize", 16.0},
                                                           {"RemoveApvShots", true},
                                                           {"setDetId", true},
                                                           {"clusterChargeCut", -1.0},
                                                           {"CommonModeNoiseSubtractionMode", "IteratedMedian"s},
                                                           {"PedestalSubtractionFedMode", false},
                                                           {"SiStripFedZeroSuppressionMode", 4.0},
                                                           {"TruncateInSuppressor", true},
                                                           {"Use10bitsTruncation", false},
                                                           {"useCMMeanMap", false}});
  EXPECT_EQ(settings, (api::Settings{{"apve_check", "true"},
                                     {"legacy", "false"},
                                     {"channel_threshold", "2.1"},
                                     {"seed_threshold", "3.5"},
                                     {"cluster_threshold", "5"},
                                     {"max_holes", "1"},
                                     {"max_bad", "2"},
                                     {"max_adjacent_bad", "3"},
                                     {"max_size", "16"},
                                     {"charge_cut", "-1"},
                                     {"iterated_median", "true"},
                                     {"pedestal_floor", "false"}}));
  EXPECT_NO_THROW(api::Processor(api::Context({.backend = "cpu"}), {.cluster = settings}));
}

TEST(CmsswNames, WhatWeDoNotDoIsRefusedByName) {
  for (const auto& [name, value] : api::CmsswParameters{{"Algorithm", "OldThreeThresholdAlgorithm"s},
                                                        {"CommonModeNoiseSubtractionMode", "Percentile"s},
                                                        {"SiStripFedZeroSuppressionMode", 3.0},
                                                        {"Use10bitsTruncation", true},
                                                        {"SeedTreshold", 3.0}}) {
    const api::CmsswParameters one{{name, value}};
    EXPECT_THAT([&] { api::settings_from_cmssw(one); }, fails_with<ConfigError>(name));
  }
}

TEST(CmsswNames, AClusterIsALineOfTheDump) {
  std::string text;
  api::append_cluster_line(text, 1ULL << 40U, 369120277, 767, std::array<std::uint8_t, 1>{255});
  api::append_cluster_line(text, 0, 1, 0, std::array<std::uint8_t, 3>{65, 0, 9});
  EXPECT_EQ(text, "1099511627776 369120277 767 255\n0 1 0 65,0,9\n");
}

}  // namespace
}  // namespace stripunpack::testing
