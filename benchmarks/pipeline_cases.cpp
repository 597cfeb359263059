#include "benchmarks/pipeline_cases.hpp"

#include "benchmarks/baseline.hpp"
#include "benchmarks/sources.hpp"
#include "benchmarks/timing.hpp"
#include "pipeline/pipeline.hpp"

namespace stripunpack::bench {
namespace {

constexpr std::size_t warm_up_laps = 3;
constexpr std::size_t timed_laps = 9;
/// About 40 ms of the bus, or of 16 cores.
constexpr double gpu_lap_bytes = 2e9;
constexpr double cpu_lap_bytes = 2e8;

/// What the writer at the end of a timed pipeline notes.
struct Probed {
  Place result;
  std::uint64_t events_per_lap;
  /// The time and the count of events, at the end of each lap.
  std::vector<std::pair<double, std::uint64_t>> laps;
  std::optional<Output> last_output;
  std::optional<Stream> last_stream;
  std::uint64_t last_first_event = 0;
};

class Probe final : public Module {
 public:
  explicit Probe(Probed& probed) : probed_(probed) {}

  void start(Job& job) override {
    if (job.offers<Digis>("timed")) {
      digis_ = job.consumes<Digis>("", "timed", probed_.result);
    } else {
      clusters_ = job.consumes<Clusters>("", "timed", probed_.result);
    }
    status_ = job.consumes<Status>("", "timed", probed_.result);
  }

  void write(Batch& batch) override {
    events_ += batch.events.size();
    if (events_ / probed_.events_per_lap <= probed_.laps.size()) return;
    probed_.laps.emplace_back(now(), events_);
    if (probed_.laps.size() != warm_up_laps + timed_laps) return;
    probed_.last_output =
        digis_ ? Output{batch.get(*digis_), batch.get(status_)} : Output{batch.get(clusters_), batch.get(status_)};
    probed_.last_stream = batch.stream();
    probed_.last_first_event = batch.events.front().event;
  }

 private:
  Probed& probed_;
  std::optional<Token<Digis>> digis_;
  Token<Clusters> clusters_;
  Token<Status> status_;
  std::uint64_t events_ = 0;
};

Config make_config(const Workload& work, const Section& options, const PipelineCase& timed) {
  Config config{.options = options};
  config.options.set("backend", std::string(name_of(timed.backend)));
  if (timed.event_by_event || timed.backend != Backend::cuda) config.options.set("events_per_launch", "1");
  config.source.type = "bench_source";
  if (!work.conditions_file().empty()) {
    config.section("conditions").set("file", work.conditions_file());
    config.conditions.set("partial_cabling", "true");  // the workload has been checked
    config.conditions.set("other_runs", "true");       // the clusters are only timed
  }
  Section& module = config.add_module("timed", timed.baseline ? "bench_baseline" : "cluster");
  if (!timed.baseline) module.set("preset", "hlt");
  if (timed.monitored) {
    module.set("medians", "true");
    config.add_module("monitor", "monitor").set("input", "timed");
  }
  config.add_module("probe", "bench_probe");
  return config;
}

}  // namespace

double PipelineCases::time(const PipelineCase& timed) const {
  Config config = make_config(work, options, timed);
  const Options chosen = Options::read(config.options);
  // A lap is many batches long, and one more lap keeps the streams full to the end of the last that counts.
  const std::uint64_t in_flight = std::uint64_t{chosen.streams.value_or(1)} * chosen.events_per_launch.value_or(1);
  const std::uint64_t lap = std::max({work.events_in(timed.backend == Backend::cuda ? gpu_lap_bytes : cpu_lap_bytes),
                                      4 * in_flight, std::uint64_t{64}});
  const std::uint64_t events = (warm_up_laps + timed_laps + 1) * lap;
  config.options.set("events", std::to_string(events));
  std::optional<RotationFile> file;
  if (timed.from == From::file) {
    file.emplace(work);
    config.replay(std::vector(divide_up(events, file->events()), file->path()));
  }

  Probed probed{.result = timed.result, .events_per_lap = lap};
  const auto make_source = [&] {
    return std::make_unique<RotatingSource>(work, timed.from == From::pinned, Batching{chosen.events_per_launch});
  };
  Plugin plugin{
      "bench",
      {{"bench_source", "", make_source}, {"bench_probe", "", [&] { return std::make_unique<Probe>(probed); }}}};
  if constexpr (with_cuda) plugin.add<BaselineUnpack>("bench_baseline", "");
  Registry extended = registry;
  extended.add(std::move(plugin));
  const Summary summary = Pipeline(config, extended).run();
  if (!summary.error.empty()) throw Error(summary.status, summary.error);
  work.verify(probed.last_output.value(), timed.baseline ? TimedChain::unpack : TimedChain::trigger,
              probed.last_first_event, probed.last_stream.value());

  std::vector<double> seconds;
  for (std::size_t i = warm_up_laps; i < warm_up_laps + timed_laps; ++i) {
    const auto [start, events_before] = probed.laps.at(i - 1);
    const auto [stop, events_after] = probed.laps.at(i);
    seconds.push_back((stop - start) / static_cast<double>(events_after - events_before));
  }
  return median(seconds);
}

}  // namespace stripunpack::bench
