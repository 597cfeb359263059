#include "pipeline/pipeline.hpp"

#include <atomic>
#include <numeric>
#include <thread>

#include "dataformats/digis.hpp"
#include "pipeline/yaml.hpp"
#include "tests/helpers/backends.hpp"

namespace stripunpack::testing {
namespace {

/// What the components of a test do and see.
struct Script {
  std::function<void(Batch&)> in_acquire = [](Batch&) {};
  std::function<void(Batch&)> in_write = [](Batch&) {};
  std::vector<std::uint64_t> written;
  std::optional<Digis> last_digis;
  std::atomic<int> produced = 0;
  bool writer_was_told_of_failure = false;
};

struct Worker final : Module {
  explicit Worker(Script& given) : script(given) {}
  void start(Job& /*job*/) override {}
  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {script.in_acquire, [this](Batch& /*batch*/) { ++script.produced; }};
  }
  Script& script;
};

struct Recorder final : Module {
  explicit Recorder(Script& given) : script(given) {}
  void start(Job& job) override { digis = job.consumes<Digis>("", "unpack", Place::host); }
  void write(Batch& batch) override {
    script.in_write(batch);
    for (const EventId& id : batch.events) script.written.push_back(id.index);
    script.last_digis = batch.get(digis);
  }
  void finish(Report& report) override { script.writer_was_told_of_failure = report.job_has_failed; }

  Script& script;
  Token<Digis> digis;
};

class Pipelines : public OnBackend {
 protected:
  Summary run(int events, const std::string& options) {
    Registry registry;
    registry.add({"test",
                  {{"worker", "", [&] { return std::make_unique<Worker>(script); }},
                   {"recorder", "", [&] { return std::make_unique<Recorder>(script); }}}});
    const std::string yaml = "options: {threads: 4, streams: 8, backend: " + std::string(name_of(backend())) + ", " +
                             options + "}\nsource: {type: generate, feds: 1, events: " + std::to_string(events) +
                             "}\nmodules: [{type: unpack}, {type: worker}, {type: recorder}]";
    return Pipeline(parse_config(yaml, "test"), registry).run();
  }

  static std::vector<std::uint64_t> numbers(std::uint64_t first, std::size_t count) {
    std::vector<std::uint64_t> all(count);
    std::iota(all.begin(), all.end(), first);
    return all;
  }

  template <class Error>
  static auto fails_at(std::uint64_t index, const char* message) {
    return [=](Batch& batch) {
      if (batch.events[0].index >= index) throw Error(message);
    };
  }

  Script script;
};
STRIPUNPACK_TEST_ON(Pipelines, Backend::cpu, Backend::cuda);

TEST_P(Pipelines, WritersSeeInputOrderWhateverFinishesFirst) {
  script.in_acquire = [](Batch& batch) {
    std::this_thread::sleep_for(std::chrono::milliseconds(batch.events[0].index % 5));
  };
  const Summary summary = run(100, "events_per_launch: 3, skip: 7, events: 50");
  EXPECT_EQ(script.written, numbers(7, 50));
  EXPECT_EQ(summary.events, 50);
  EXPECT_EQ(script.produced, 17);
}

TEST_P(Pipelines, EightStreamsEndOnNoEventsAndOnOne) {
  EXPECT_EQ(run(0, "").events, 0);
  EXPECT_EQ(run(1, "").events, 1);
  EXPECT_EQ(run(1, "skip: 5").events, 0);
}

TEST_P(Pipelines, TheEarliestFailureIsReportedWithItsEventAfterThoseBefore) {
  script.in_acquire = fails_at<OutOfMemory>(20, "no room");
  const Summary summary = run(1000, "events_per_launch: 1");
  EXPECT_EQ(summary.error, "event 1:1:21: no room");
  EXPECT_EQ(summary.status, ExitStatus::device);
  EXPECT_EQ(script.written, numbers(0, 20));
  EXPECT_TRUE(script.writer_was_told_of_failure);
}

TEST_P(Pipelines, AWriterThatFailsMidwayEndsTheJob) {
  script.in_write = fails_at<FileError>(10, "the disk is full");
  const Summary summary = run(1000, "events_per_launch: 2");
  EXPECT_EQ(summary.error, "events 1:1:11-1:1:12: the disk is full");
  EXPECT_EQ(summary.status, ExitStatus::file);
  EXPECT_EQ(summary.events, 10);
}

TEST_P(Pipelines, APoolThatRunsOutGivesOneErrorWithTheEvent) {
  const Summary summary = run(100, "events_per_launch: 16, host_memory_mib: 2, device_memory_mib: 2");
  EXPECT_THAT(summary.error, ::testing::ContainsRegex("^events 1:1:1-1:1:16: out of (host|device) memory"));
}

TEST_P(Pipelines, AProductOfAPluginOutlivesItsPipeline) {
  run(1, "");
  const DigisView digis = script.last_digis->host();
  EXPECT_EQ(digis.offsets[digis.shape.rows], digis.shape.digis);
  EXPECT_EQ(digis.cabling.fed(0), 50);
  EXPECT_GT(digis.shape.digis, 0);
}

TEST(Batching, FollowsTheBytesUnlessACountIsGiven) {
  EXPECT_EQ(Batching{}.events_for(1e6), 8);
  EXPECT_EQ(Batching{}.events_for(0), 24);
  EXPECT_EQ(Batching{.makers = 2}.events_for(1e6), 4);
  EXPECT_EQ(Batching{}.events_for(21e6), 1);
  EXPECT_EQ(Batching{3}.events_for(21e6), 3);
}

}  // namespace
}  // namespace stripunpack::testing
