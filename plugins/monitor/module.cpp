#include <deque>
#include <limits>

#include "engine/plugin.hpp"
#include "plugins/monitor/count.hpp"
#include "plugins/monitor/monitor.hpp"
#include "plugins/monitor/outputs.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {
namespace {

template <class T>
T* find(Batch& batch, std::optional<Token<T>> token) {
  return token ? &batch.get(*token) : nullptr;
}

class MonitorModule final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module that reads the raw events: an unpacker, or a clusterizer");
    parameters.text("clusters", clusterizer_, "the module whose clusters are counted; by default input, if it has any");
    parameters.text("suppressed", suppressor_, "a `suppress` module whose restored APVs are counted");
    parameters.text("raw", source_, "what delivers the raw events");
    parameters.backend(asked_backend_);
    parameters.integer(
        "events_before", events_before_, 0, std::numeric_limits<std::int64_t>::max(),
        "for .bin files, which have no event numbers: how many events other jobs' files have before them");
    parameters.flag("strips", counts_strips_, "also count the digis of each strip, to find hot and dead ones");
    parameters.list("reference", output_.reference, "saved results of a run to compare with, which are merged");
    parameters.text("file", output_.file, "a file for the result, as JSON");
    parameters.text("report", output_.report, "a file for the report, as HTML");
    parameters.text("csv", output_.csv, "a file for the list of failing, dead and hot modules, as CSV");
    parameters.text("title", output_.title, "the heading of the report");
    parameters.flag("force", output_.force, "replace files that exist");
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    const Place place = place_of(backend_);
    raw_ = job.consumes<RawEvent>("raw", source_, place);
    status_ = job.consumes<Status>("input", input_, place);
    locs_ = job.consumes<ChannelLocs>("input", input_, place);
    if (job.offers<Medians>(input_)) {
      medians_ = job.consumes<Medians>("input", input_, place);
    } else {
      log::info(job.name() + " counts no common-mode medians; for those, give " + input_ + " `medians: true`");
    }
    if (clusterizer_.empty() && job.offers<Clusters>(input_)) clusterizer_ = input_;
    if (!clusterizer_.empty()) clusters_ = job.consumes<Clusters>("clusters", clusterizer_, place);
    if (clusters_) job.require_noise();
    if (!suppressor_.empty()) restored_ = job.consumes<RestoredApvs>("suppressed", suppressor_, place);
    if (!output_.csv.empty() && !job.has_conditions())
      job.reject("csv", "a list of modules needs a cabling; give --conditions, or a `conditions` section");
    for (const std::string& path : output_.reference) job.reads_file(path);
    job.writes_file(output_.csv);
    job.writes_file(output_.file);
    job.writes_file(output_.report);
    outputs_.emplace(output_);
  }

  ModuleInstance make_instance(const Stream& stream) override {
    Monitor& monitor = monitors_.emplace_back(backend_, counts_strips_, stream);
    const auto acquire = [this, &monitor](Batch& batch) {
      std::vector<EventId> events = batch.events;
      for (EventId& id : events) id.index += events_before_;
      monitor.add({batch.get(raw_), batch.get(status_), batch.get(locs_), find(batch, medians_), find(batch, clusters_),
                   batch.conditions.get(), find(batch, restored_)},
                  events);
    };
    return {acquire, [&monitor](Batch& /*batch*/) { monitor.settle(); }};
  }

  void finish(Report& report) override {
    MonitorResult result{.is_complete = !report.job_has_failed && !report.input_is_partial};
    for (Monitor& monitor : monitors_) result += monitor.take_result();
    Sums<PerEvent> sums;
    for (const auto& [start, bin] : result.trend.bins) sums += bin;
    report.add("digis", sums.of[PerEvent::digis]);
    report.add("APV shots", sums.of[PerEvent::shots]);
    for (const auto& [channel, apvs] : result.restored) report.add("restored APVs", apvs);
    if (clusters_) report.add("clusters", sums.of[PerEvent::clusters]);
    if (report.keeps_output(result.events.count)) outputs_->write(std::move(result));
  }

 private:
  std::string input_;
  std::string clusterizer_;
  std::string suppressor_;
  std::string source_ = "source";
  std::optional<Backend> asked_backend_;
  std::uint64_t events_before_ = 0;
  bool counts_strips_ = false;
  OutputConfig output_;

  Backend backend_{};
  Token<RawEvent> raw_;
  Token<Status> status_;
  Token<ChannelLocs> locs_;
  std::optional<Token<Medians>> medians_;
  std::optional<Token<Clusters>> clusters_;
  std::optional<Token<RestoredApvs>> restored_;
  std::optional<Outputs> outputs_;
  std::deque<Monitor> monitors_;  ///< one for each stream
};

void describe(Plugin& plugin) {
  plugin.add<MonitorModule>("monitor", "Counts faults, digis and clusters, and writes the result and a report.");
  if constexpr (with_cuda) plugin.kernels = [] { return std::vector{count_attributes()}; };
}

}  // namespace
}  // namespace stripunpack::monitor

STRIPUNPACK_PLUGIN(stripunpack::monitor::describe)
