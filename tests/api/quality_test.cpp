#include <random>

#include "tests/api/hosting.hpp"

namespace stripunpack::testing {
namespace {

class NewQuality : public OnBackend {};
STRIPUNPACK_TEST_ON(NewQuality, Backend::cpu, Backend::cuda);

/// The usual tables, with an APV whose gain is unusable and a module that lacks its first pair.
ConditionsTables odd_tables() {
  ConditionsTables tables = simulated::conditions(HostEvent::usual_feds);
  std::fill_n(tables.gain.begin() + 20, 20, 0);
  for (Connection& row : tables.connections) {
    if (row.pair == 0 && row.channel % 5 == 0) row.detid += 1U << 30U;
  }
  return tables;
}

api::Quality random_quality(const ConditionsTables& tables, unsigned seed) {
  std::mt19937 random(seed);
  const auto some_detid = [&]() -> std::uint32_t {
    return tables.connections[random() % tables.connections.size()].detid;
  };
  api::Quality quality{.bad_strips = {{7, 0, 768}, {some_detid(), 700, ~0U}, {some_detid(), ~0U, 9}},
                       .bad_modules = {some_detid(), some_detid(), ~0U}};
  for (int i = 0; i < 2000; ++i) quality.bad_strips.emplace_back(some_detid(), random() % 768, random() % 4);
  for (int i = 0; i < 40; ++i) quality.bad_strips.emplace_back(some_detid(), random() % 768, random() % 300);
  return quality;
}

/// What the reference gives with conditions that are made anew.
ClusterMap clusters_with(ConditionsTables tables, const api::Quality& quality, const HostEvent& event) {
  tables.bad.assign(tables.noise.size(), 0);
  tables.bad_modules = quality.bad_modules;
  for (std::size_t row = 0; row < tables.connections.size(); ++row) {
    for (const auto& [detid, first, count] : quality.bad_strips) {
      for (std::int64_t i = 0; detid == tables.connections[row].detid && i < strips_per_channel; ++i) {
        const std::int64_t strip = (tables.connections[row].pair * strips_per_channel) + i;
        if (strip >= first && strip - first < count) tables.bad[(row * strips_per_channel) + i] = 1;
      }
    }
  }
  const api::Context context({.backend = "reference"});
  api::Processor processor(context, trigger_chain);
  return clusters_of(call(processor, event.feds, {.conditions = conditions_of(context, tables)}));
}

TEST_P(NewQuality, EqualsConditionsMadeAnewWhicheverMemoryItReuses) {
  const api::Context context({.backend = std::string(name_of(backend()))});
  api::Processor processor(context, trigger_chain);
  const HostEvent event(0);
  const ConditionsTables tables = odd_tables();
  const auto clusters = [&](const api::Conditions& conditions) {
    return clusters_of(call(processor, event.feds, {.conditions = conditions}));
  };
  api::Conditions latest = conditions_of(context, tables);
  std::vector<std::pair<api::Conditions, ClusterMap>> kept;
  for (unsigned seed = 0; seed < 6; ++seed) {
    const api::Quality quality = seed == 4 ? api::Quality{} : random_quality(tables, seed);
    const ClusterMap expected = clusters_with(tables, quality, event);
    EXPECT_NE(clusters(latest), expected);
    latest = latest.with_quality(quality);
    EXPECT_EQ(clusters(latest), expected) << seed;
    if (seed % 3 == 2) kept.emplace_back(latest, expected);
  }
  for (const auto& [conditions, expected] : kept) EXPECT_EQ(clusters(conditions), expected);
}

TEST_P(NewQuality, HoldsInARegionWhicheverComesFirst) {
  const api::Context context({.backend = std::string(name_of(backend()))});
  api::Processor processor(context, trigger_chain);
  const HostEvent event(0);
  ConditionsTables tables = odd_tables();
  const api::Region region{.feds = {first_fed_id + 1}};
  const api::Quality quality = random_quality(tables, 1);
  tables.bad_modules = {static_cast<std::uint32_t>(tables.connections[channels_per_fed + 1].detid)};
  const api::Conditions whole = conditions_of(context, tables);
  const api::Result result = call(processor, event.feds, {.conditions = whole.with_quality(quality).only(region)});

  ClusterMap expected = clusters_with(tables, quality, event);
  const std::span detids(result.layout().channel_detid, result.layout().channels);
  std::erase_if(expected, [&](const auto& cluster) { return std::ranges::count(detids, cluster.first.first) == 0; });
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(clusters_of(result), expected);
  EXPECT_EQ(clusters_of(call(processor, event.feds, {.conditions = whole.only(region).with_quality(quality)})),
            expected);
}

TEST_P(NewQuality, NeedsNoise) {
  const api::Context context({.backend = std::string(name_of(backend()))});
  const api::Conditions cabling = conditions_of(context, {.connections = odd_tables().connections});
  EXPECT_THAT([&] { cabling.with_quality({}); }, fails_with<ConfigError>("no noise"));
}

}  // namespace
}  // namespace stripunpack::testing
