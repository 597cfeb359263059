#include <deque>
#include <filesystem>
#include <set>
#include <thread>

#include "tests/api/hosting.hpp"
#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

class Embedding : public OnBackend {
 protected:
  api::Context open_context(api::ContextOptions options = {}) const {
    options.backend = name_of(backend());
    return api::Context(options);
  }
};
STRIPUNPACK_TEST_ON(Embedding, Backend::cpu, Backend::cuda);

TEST_P(Embedding, ConditionsMayChangeBetweenEventsAndBeDroppedAtOnce) {
  const api::Context context = open_context();
  api::Processor processor(context, trigger_chain);
  const HostEvent event(0);
  EXPECT_NE(expected_clusters(event.feds, 1), expected_clusters(event.feds, 3));
  for (const float scale : {1.0F, 3.0F, 1.0F}) {
    auto outcome = start(processor, event.feds, {.conditions = host_conditions(context, scale), .copy_to_host = true});
    ASSERT_FALSE(outcome.get());
    EXPECT_EQ(clusters_of(processor.produce()), expected_clusters(event.feds, scale));
  }
}

TEST_P(Embedding, ManyInstancesShareAContextAndTheirResultsOutliveIt) {
  std::vector<std::optional<api::Result>> results(4);
  {
    const api::Context context = open_context();
    const api::Request request{.conditions = host_conditions(context)};
    std::vector<std::jthread> threads(results.size());
    for (std::size_t i = 0; i < results.size(); ++i) {
      threads[i] = std::jthread([&, i] {
        api::Processor processor(context, trigger_chain);
        for (std::size_t number = 0; number < 10; ++number) {
          results[i] = call(processor, HostEvent((10 * i) + number).feds, request);
        }
      });
    }
  }
  for (std::size_t i = 0; i < results.size(); ++i) {
    EXPECT_EQ(clusters_of(*results[i]), expected_clusters(HostEvent((10 * i) + 9).feds));
  }
}

TEST_P(Embedding, EventsOfOneCallEqualSingleOnes) {
  const api::Context context = open_context();
  api::Processor processor(context, trigger_chain);
  const HostEvent first(0);
  const HostEvent last(1);
  const std::vector<std::span<const api::Fed>> events{first.feds, {}, last.feds};
  const api::Result result = call(processor, events, {.conditions = host_conditions(context)});
  EXPECT_EQ(clusters_of(result, 0), expected_clusters(first.feds));
  EXPECT_THAT(clusters_of(result, 1), ::testing::IsEmpty());
  EXPECT_EQ(result.lost_modules(1).size(), result.layout().modules);
  EXPECT_EQ(api::reason_name(result.status(api::Memory::host, 1).feds[0]), "fed_missing");
  EXPECT_EQ(clusters_of(result, 2), expected_clusters(last.feds));
  EXPECT_THAT([&] { result.clusters(api::Memory::host, 3); }, fails_with<ConfigError>("that has 3"));
}

TEST_P(Embedding, ARegionGivesItsModulesAndReadsNoOtherFed) {
  const api::Context context = open_context();
  api::Processor processor(context, trigger_chain);
  HostEvent event(0);
  ClusterMap expected = expected_clusters(event.feds);
  const std::uint32_t listed = expected.begin()->first.first;
  const api::Conditions region = host_conditions(context).only({.feds = {52, 7}, .detids = {listed, 1}});

  const api::Result result = call(processor, event.feds, {.conditions = region});
  const api::Layout layout = result.layout();
  std::set<std::uint32_t> detids{listed};
  std::multiset<std::int64_t> feds;
  for (std::uint32_t i = 0; i < layout.channels; ++i) {
    if (*feds.insert(fed_of_input(layout.channel_input[i])) == 52) detids.insert(layout.channel_detid[i]);
  }
  EXPECT_EQ(feds.count(52), simulated::cabled_channels(52));
  EXPECT_EQ(layout.modules, detids.size());
  std::erase_if(expected, [&](const auto& cluster) { return !detids.contains(cluster.first.first); });
  EXPECT_EQ(clusters_of(result), expected);
  EXPECT_THAT(result.lost_modules(), ::testing::IsEmpty());

  // Reading one of these would crash.
  const auto other = std::ranges::find_if(event.feds, [&](const api::Fed& fed) { return !feds.contains(fed.id); });
  ASSERT_NE(other, event.feds.end());
  other->bytes = {static_cast<const std::uint8_t*>(nullptr), other->bytes.size()};
  EXPECT_EQ(clusters_of(call(processor, event.feds, {.conditions = region})), expected);
}

TEST_P(Embedding, AnEventThatRunsOutOfMemoryFailsAlone) {
  const HostEvent small(0);
  const ClusterMap expected = expected_clusters(small.feds);
  const HostEvent large(1);
  // One fails while it is staged, and the other when part of its work is under way.
  const std::vector<std::uint8_t> padding(std::size_t{8} << 20U);
  const std::vector<std::span<const api::Fed>> many(200, large.feds);
  const std::vector<api::Fed> huge{{first_fed_id, padding}};

  constexpr std::size_t limit = std::size_t{6} << 20U;
  const api::Context context = open_context({.host_bytes = limit, .device_bytes = limit});
  const api::Request request{.conditions = host_conditions(context), .copy_to_host = true};
  api::Processor failing(context, trigger_chain);
  api::Processor neighbour(context, trigger_chain);
  for (int round = 0; round < 10; ++round) {
    auto outcome = start(neighbour, small.feds, request);
    EXPECT_THAT([&] { call(failing, huge, request); }, fails_with<OutOfMemory>("limit"));
    EXPECT_THAT([&] { call(failing, many, request); }, fails_with<OutOfMemory>("limit"));
    EXPECT_THAT([&] { failing.produce(); }, fails_with<OutOfMemory>("limit"));
    ASSERT_FALSE(outcome.get());
    EXPECT_EQ(clusters_of(neighbour.produce()), expected);
    EXPECT_EQ(clusters_of(call(failing, small.feds, request)), expected);
  }
}

TEST_P(Embedding, ConditionsThatCannotBeMeantAreRefusedButADeadRegionIsNot) {
  const api::Context context = open_context();
  EXPECT_THAT([&] { host_conditions(context, 0); }, fails_with<FileError>("the noise is 0"));
  const std::vector<api::Tables::Connection> connections{{50, 0, 1, 0}, {51, 0, 2, 0}, {52, 0, 3, 0}};
  std::vector<float> gain{0, 0, 1, 1, 1, 1};
  EXPECT_NO_THROW(api::Conditions(context, {.connections = connections, .gain = gain}).only({.feds = {50}}));
  std::ranges::fill(gain, 640.0F);
  const api::Tables ticks{.connections = connections, .gain = gain};
  EXPECT_THAT([&] { return api::Conditions(context, ticks); }, fails_with<FileError>("the median gain is 640"));
}

TEST_P(Embedding, EveryFailureReachesTheCallbackAndSparesTheNextCall) {
  const api::Context context = open_context();
  api::Processor processor(context, trigger_chain);
  const HostEvent event(0);
  const api::Request request{.conditions = host_conditions(context, 1, false)};
  const auto expect_failure = [&](const auto& events, const api::Request& wrong, const char* message) {
    const std::exception_ptr failure = start(processor, events, wrong).get();
    ASSERT_TRUE(failure) << message;
    EXPECT_THAT([&] { std::rethrow_exception(failure); }, fails_with<ConfigError>(message));
    EXPECT_EQ(clusters_of(call(processor, event.feds, request)), expected_clusters(event.feds));
  };
  expect_failure(event.feds, {}, "needs conditions");
  expect_failure(event.feds, {.conditions = host_conditions(open_context())}, "another context");
  expect_failure(std::vector<std::span<const api::Fed>>(5000), request, "1 to 4096 events");
  const Readout raw = *std::ranges::find(readouts, ChannelKind::virgin_raw, &Readout::kind);
  expect_failure(HostEvent(0, {.feds = 1, .readout = raw}).feds, request, "no pedestals");
  EXPECT_THAT([&] { processor.produce(); }, fails_with<ConfigError>("nothing to produce"));
}

TEST_P(Embedding, ABlockingCallGivesTheResultOrThrows) {
  const api::Context context = open_context();
  api::Processor processor(context, trigger_chain);
  const api::Request request{.conditions = host_conditions(context), .copy_to_host = true};
  const HostEvent event(0);
  EXPECT_THAT([&] { processor.process(event.feds, {}); }, fails_with<ConfigError>("needs conditions"));
  EXPECT_EQ(clusters_of(processor.process(event.feds, request)), expected_clusters(event.feds));
}

TEST_P(Embedding, BuffersMayLieInTheSlotInAnyOrderOrOnlySomeOfThem) {
  const api::Context context = open_context();
  api::Processor processor(context, trigger_chain);
  const api::Request request{.conditions = host_conditions(context), .copy_to_host = true};
  const HostEvent event(0);
  // A shift of 4 breaks the alignment, and then the buffers are copied.
  for (const auto& [shift, outside] : {std::pair(0, 0), {64, 0}, {4, 0}, {0, 2}}) {
    std::vector<api::Fed> feds = event.feds;
    std::uint8_t* next = processor.slot(100'000).data() + shift;
    for (auto fed = feds.rbegin(); fed != feds.rend() - outside; ++fed) {
      fed->bytes = {next, std::ranges::copy(fed->bytes, next).out};
      next += fed->bytes.size() + 8;
    }
    EXPECT_EQ(clusters_of(processor.process(feds, request)), expected_clusters(event.feds));
  }
  EXPECT_THAT([&] { processor.slot(std::size_t{1} << 31U); }, fails_with<ConfigError>("up to"));
}

/// STRIPUNPACK_CALLS makes the test longer.
TEST_P(Embedding, ThreadsCallWithEventsOfAnySizeAndChangingConditions) {
  const char* asked = std::getenv("STRIPUNPACK_CALLS");  // NOLINT(concurrency-mt-unsafe)
  const std::size_t calls = asked == nullptr ? 600 : std::stoull(asked);
  const std::uint32_t most_feds = asked == nullptr ? 30 : fed_count;
  std::deque<HostEvent> events;
  for (const std::uint32_t feds : {0U, 1U, most_feds / 10, most_feds}) {
    for (const float occupancy : {0.0165F, 0.1F})
      events.emplace_back(events.size(), SimulatorConfig{.feds = feds, .occupancy = occupancy, .damage = 0.05F});
  }
  const auto make_requests = [&](const api::Context& context) {
    std::vector<api::Request> requests{{host_conditions(context, 1, false, most_feds)},
                                       {host_conditions(context, 2, false, most_feds)}};
    requests.push_back({requests[0].conditions->only({.feds = {50, 52}})});
    for (api::Request& request : requests) request.copy_to_host = true;
    return requests;
  };
  const auto checksum_of = [](const api::Result& result) {
    std::size_t sum = 0;
    for (const std::string& product : result.products()) {
      for (const api::ProductColumn& column : result.columns(product, api::Memory::host))
        sum = (31 * sum) +
              std::hash<std::string_view>()({static_cast<const char*>(column.data), column.size * column.value_bytes});
    }
    return sum;
  };
  const api::Context reference({.backend = "reference"});
  std::vector<std::size_t> expected;
  for (const api::Request& request : make_requests(reference)) {
    for (const HostEvent& event : events)
      expected.push_back(checksum_of(api::Processor(reference, trigger_chain).process(event.feds, request)));
  }

  // Memory that grew with the calls would reach these limits.
  const std::size_t threads = asked == nullptr ? 3 : 16;
  const api::Context context = open_context({.host_bytes = threads << 25U, .device_bytes = threads << 27U});
  const std::vector<api::Request> requests = make_requests(context);
  std::vector<std::jthread> callers(threads);
  for (std::size_t thread = 0; thread < threads; ++thread) {
    callers[thread] = std::jthread([&, random = Random(5, thread)]() mutable {
      api::Processor processor(context, trigger_chain);
      for (std::size_t done = 0; done < calls / threads && !HasFailure(); ++done) {
        const std::size_t choice = random.below(expected.size());
        const auto& feds = events[choice % events.size()].feds;
        const api::Request& request = requests[choice / events.size()];
        ASSERT_EQ(checksum_of(random.chance(0.5) ? call(processor, feds, request) : processor.process(feds, request)),
                  expected[choice]);
      }
    });
  }
  callers.clear();
}

TEST_P(Embedding, HybridDataFailAloneUnlessTheyAreAllowed) {
  const api::Context context = open_context();
  const api::Request request{.conditions = host_conditions(context)};
  const Bytes hybrid = pack_fed(
      fed_with("zs10", {{3, pack_channel(readout_named("zs10"), run_of(0, std::vector<std::uint16_t>(128, 512)))}}));
  const std::vector<api::Fed> marked{{first_fed_id, hybrid}};
  const HostEvent event(0);
  api::Processor processor(context, trigger_chain);
  EXPECT_THAT([&] { call(processor, marked, request); }, fails_with<ConfigError>("hybrid data"));
  EXPECT_EQ(clusters_of(call(processor, event.feds, request)), expected_clusters(event.feds));
  api::Processor lenient(context, {.cluster = api::Settings{{"hybrid", "false"}}});
  EXPECT_FALSE(clusters_of(call(lenient, marked, request)).empty());
}

TEST_P(Embedding, TheHeavyIonChainClustersTheSuppressedDigis) {
  const api::Context context = open_context();
  const api::Request request{.conditions = host_conditions(context), .copy_to_host = true};
  const api::Settings hybrid{{"hybrid", "true"}};
  const api::Settings plain;
  api::Processor whole(context, {plain, plain, hybrid, plain, plain, plain});
  api::Processor only_clusters(context, {.cluster = hybrid});
  const HostEvent event(0, {.feds = 2, .readout = readout_named("zs10"), .bent = 0.1F});
  const api::Result result = call(whole, event.feds, request);
  EXPECT_THAT(result.products(),
              ::testing::IsSupersetOf({"restored_apvs", "packed_feds", "approximate_clusters", "rebuilt_clusters"}));
  EXPECT_EQ(clusters_of(result), clusters_of(call(only_clusters, event.feds, request)));
  EXPECT_EQ(result.columns("approximate_clusters", api::Memory::host).back().size, clusters_of(result).size());
}

TEST_P(Embedding, EveryProductHasNamedColumns) {
  const api::Context context = open_context();
  api::Processor processor(context, {.unpack = api::Settings{{"medians", "true"}}, .suppress = api::Settings{}});
  const HostEvent suppressed(0, {.feds = 1, .readout = readout_named("zs8")});
  const HostEvent raw(0, {.feds = 1, .readout = readout_named("virgin_raw")});
  const api::Result result = call(processor, std::vector<std::span<const api::Fed>>{suppressed.feds, raw.feds},
                                  {.conditions = host_conditions(context)});
  EXPECT_THAT(result.products(), ::testing::ElementsAre("digis", "status", "medians", "suppressed"));

  const auto first_median = [&](std::size_t event) {
    const api::ProductColumn column = result.columns("medians", api::Memory::host, event).at(0);
    EXPECT_EQ(std::tuple(column.name, column.size, column.value_bytes), std::tuple("apv0", input_count, 2));
    return *static_cast<const std::uint16_t*>(column.data);
  };
  EXPECT_LT(first_median(0), 1024);
  EXPECT_EQ(first_median(1), 65535);
  const auto digis_in = [&](const char* product, std::size_t event) {
    const std::vector<api::ProductColumn> columns = result.columns(product, api::Memory::host, event);
    const auto offsets = *std::ranges::find(columns, "channel_offsets", &api::ProductColumn::name);
    return static_cast<const std::uint32_t*>(offsets.data)[offsets.size - 1] -
           *static_cast<const std::uint32_t*>(offsets.data);
  };
  EXPECT_EQ(digis_in("suppressed", 0), 0);
  EXPECT_GT(digis_in("suppressed", 1), 0);
  EXPECT_LT(digis_in("suppressed", 1), digis_in("digis", 1) / 10);
}

TEST(EmbeddingOnCpu, WrongStepsAreRefusedAtOnce) {
  const api::Context context({.backend = "cpu"});
  const auto making = [&](const api::Steps& steps) { return [=] { const api::Processor made(context, steps); }; };
  EXPECT_THAT(making({}), fails_with<ConfigError>("needs a step"));
  EXPECT_THAT(making({.unpack = api::Settings{{"crcs", "true"}}}), fails_with<ConfigError>("crc"));
  EXPECT_THAT(making({.cluster = api::Settings{{"remove_apv_shots", "true"}}}), fails_with<ConfigError>("needs digis"));
  EXPECT_THAT(making({api::Settings{}, api::Settings{{"legacy", "true"}}}), fails_with<ConfigError>("unpack step"));
}

TEST(EmbeddingOnCpu, WithoutAGpuNoThreadIsStarted) {
  const auto threads = [] { return std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")); };
  const auto before = threads();
  const api::Context context({.backend = "cpu"});
  api::Processor processor(context, trigger_chain);
  call(processor, HostEvent(0).feds, {.conditions = host_conditions(context)});
  EXPECT_LE(threads(), before);
}

}  // namespace
}  // namespace stripunpack::testing
