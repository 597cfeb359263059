#include <algorithm>
#include <deque>
#include <limits>

#include "pipeline/plugin.hpp"
#include "plugins/cluster/clusterizer.hpp"
#include "plugins/conditions/conditions_store.hpp"
#include "plugins/monitor/cuda/count.hpp"
#include "plugins/monitor/monitor.hpp"
#include "plugins/monitor/outputs.hpp"
#include "support/log.hpp"

namespace stripunpack::monitor {
namespace {

template <class T>
T* find(Batch& batch, std::optional<Token<T>> token) {
  return token ? &batch.get(*token) : nullptr;
}

class MonitorProducer final : public Producer {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module that reads the raw events: an unpacker, or a clusterizer");
    parameters.text("clusters", clusterizer_, "the module whose clusters are counted; by default input, if it has any");
    parameters.text("raw", source_, "what delivers the raw events");
    declare_backend(parameters, asked_backend_, "another back end for this module than the job's");
    parameters.integer(
        "events_before", events_before_, 0, std::numeric_limits<std::int64_t>::max(),
        "for .bin files, which have no event numbers: how many events other jobs' files have before them");
    parameters.text("file", output_.file, "a file for the result, as JSON");
    parameters.text("report", output_.report, "a file for the report, as HTML");
    parameters.text("title", output_.title, "the heading of the report");
    parameters.flag("force", output_.force, "replace files that exist");
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    const Place place = place_of(backend_);
    raw_ = job.consumes<RawEvent>("raw", source_, place);
    status_ = job.consumes<Status>("input", input_, place);
    if (job.offers<ChannelLocs>(input_)) {
      locs_ = job.consumes<ChannelLocs>("input", input_, place);
    } else if (job.offers<InnerDigis>(input_)) {
      inner_digis_ = job.consumes<InnerDigis>("input", input_, place);
    } else {
      digis_ = job.consumes<Digis>("input", input_, place);
    }
    if (job.offers<Medians>(input_)) {
      medians_ = job.consumes<Medians>("input", input_, place);
    } else {
      log::info(job.name() + " counts no common-mode medians; for those, give " + input_ + " `medians: true`");
    }
    if (clusterizer_.empty() && job.offers<Clusters>(input_)) clusterizer_ = input_;
    if (!clusterizer_.empty()) clusters_ = job.consumes<Clusters>("clusters", clusterizer_, place);
    store_ = clusters_ ? &ConditionsStore::with_noise(job) : ConditionsStore::of(job);
    job.writes_file(output_.file);
    job.writes_file(output_.report);
    outputs_.emplace(output_);
  }

  std::unique_ptr<Module> make_module(const Stream& stream) override {
    return std::make_unique<Instance>(*this, monitors_.emplace_back(backend_, stream));
  }

  void finish(Report& report) override {
    MonitorResult result{.is_complete = !report.job_has_failed && !report.input_is_partial};
    for (Monitor& monitor : monitors_) result += monitor.take_result();
    Sums<PerEvent> sums;
    for (const auto& [start, bin] : result.trend.bins) sums += bin;
    report.add("digis", sums.of[PerEvent::digis]);
    report.add("APV shots", sums.of[PerEvent::shots]);
    if (clusters_) report.add("clusters", sums.of[PerEvent::clusters]);
    if (result.is_complete || result.events.count != 0) outputs_->write(result);
  }

 private:
  class Instance final : public Module {
   public:
    Instance(const MonitorProducer& shared, Monitor& monitor) : shared_(shared), monitor_(monitor) {}

    void acquire(Batch& batch) override {
      if (shared_.store_ != nullptr) conditions_ = shared_.store_->for_batch(batch);
      event_numbers_.resize(batch.events.size());
      std::ranges::transform(batch.events, event_numbers_.begin(), [&](const EventId& id) {
        return id.run == 0 && id.event == 0 ? shared_.events_before_ + id.index : id.event;
      });
      monitor_.add({.raw = batch.get(shared_.raw_),
                    .status = batch.get(shared_.status_),
                    .digis = shared_.digis_ ? find(batch, shared_.digis_) : find(batch, shared_.inner_digis_),
                    .locs = find(batch, shared_.locs_),
                    .medians = find(batch, shared_.medians_),
                    .clusters = find(batch, shared_.clusters_),
                    .conditions = conditions_.get()},
                   batch.events.front().run, event_numbers_);
    }

    Next produce(Batch& /*batch*/) override {
      monitor_.settle();
      return Next::done;
    }

   private:
    const MonitorProducer& shared_;
    Monitor& monitor_;
    std::shared_ptr<const Conditions> conditions_;
    std::vector<Count> event_numbers_;
  };

  std::string input_;
  std::string clusterizer_;
  std::string source_ = "source";
  std::optional<Backend> asked_backend_;
  std::uint64_t events_before_ = 0;
  OutputConfig output_;

  Backend backend_{};
  Token<RawEvent> raw_;
  Token<Status> status_;
  std::optional<Token<ChannelLocs>> locs_;
  std::optional<Token<InnerDigis>> inner_digis_;
  std::optional<Token<Digis>> digis_;
  std::optional<Token<Medians>> medians_;
  std::optional<Token<Clusters>> clusters_;
  ConditionsStore* store_ = nullptr;
  std::optional<Outputs> outputs_;
  std::deque<Monitor> monitors_;  ///< one for each stream
};

void describe(Plugin& plugin) {
  plugin.add<MonitorProducer>("monitor", "Counts faults, digis and clusters, and writes the result and a report.");
  if constexpr (with_cuda) plugin.kernels = [] { return std::vector{gpu::count_attributes()}; };
}

}  // namespace
}  // namespace stripunpack::monitor

STRIPUNPACK_PLUGIN(stripunpack::monitor::describe)
