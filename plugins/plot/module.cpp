#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <limits>

#include "dataformats/digis.hpp"
#include "dataformats/event_name.hpp"
#include "dataformats/medians.hpp"
#include "dataformats/signal_to_noise.hpp"
#include "dataformats/status.hpp"
#include "engine/plugin.hpp"
#include "io/pages/page.hpp"
#include "plugins/cluster/cluster_config.hpp"
#include "plugins/suppress/rules.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack::plot {

/// The files of page/, joined by `stripunpack_page` in CMake.
extern const std::string_view page_template;

namespace {

using Json = nlohmann::json;

constexpr std::size_t most_events = 1000;

std::uint32_t find_module(const Conditions& conditions, std::uint32_t detid) {
  const CablingView& cabling = conditions.cabling()->host();
  for (std::uint32_t module = 0; module < cabling.shape.modules; ++module) {
    if (cabling.module_detid(module) == detid) return module;
  }
  throw ConfigError(fmt::format("detid {} is not in the cabling of {}", detid, conditions.origin()));
}

Json describe_channel(const Conditions& conditions, std::uint32_t row, bool is_calibrated) {
  const CablingView& cabling = conditions.cabling()->host();
  Json channel{{"pair", cabling.pair[row]}, {"fed", cabling.fed(row)}, {"channel", cabling.channel(row)}};
  if (!is_calibrated) return channel;
  const HostCalibrations& host = conditions.host();
  for (std::uint32_t i = row * strips_per_channel; i < (row + 1) * strips_per_channel; ++i) {
    channel["noise"].push_back(host.strips[i].noise());
    channel["bad"].push_back(host.strips[i].is_bad());
    if (!host.pedestals.empty() && host.pedestals[i] != ConditionsTables::no_pedestal)
      channel["pedestals"].push_back(-suppression::subtract_pedestal(0, host.pedestals[i], {.pedestal_floor = false}));
    if (i % strips_per_apv == 0) channel["weights"].push_back(host.weights[i / strips_per_apv]);
  }
  return channel;
}

/// Pairs of strip and ADC value.
Json list_digis(const DigisView& digis, std::uint32_t event, std::uint32_t row) {
  Json pairs = Json::array();
  const Range range = digis.of_row(event, row);
  for (std::uint32_t i = range.begin; i < range.end; ++i) pairs.push_back(Json::array({digis.strip[i], digis.adc[i]}));
  return pairs;
}

Json list_clusters(const ClustersView& clusters, std::uint32_t event, std::uint32_t module,
                   const Conditions& conditions) {
  Json list = Json::array();
  const Range range = clusters.of_module(event, module);
  for (std::uint32_t i = range.begin; i < range.end; ++i) {
    const Range own = clusters.amplitudes_of(i);
    const ClusterSignal signal = signal_of(clusters, i, clusters.cabling, clusters.cabling.rows_of(module),
                                           conditions.strips(Place::host), conditions.weights(Place::host));
    list.push_back(
        {{"first", clusters.first_strip[i]},
         {"amplitudes", std::vector(clusters.amplitudes.begin() + own.begin, clusters.amplitudes.begin() + own.end)},
         {"charge", clusters.charge(i)},
         {"barycenter", clusters.barycenter(i)},
         {"over_noise", signal.over_noise}});
  }
  return list;
}

class Plot final : public Module {
 public:
  void declare(Parameters& parameters) override {
    constexpr float most_threshold = 100000;
    parameters.text("input", input_, "the unpacker");
    parameters.text("suppressed", suppressor_, "the module that suppresses its raw channels, if any");
    parameters.text("clusters", clusterizer_, "the clusterizer, if any");
    parameters.integer("detid", detid_, 0, std::numeric_limits<std::uint32_t>::max(), "the module to draw");
    parameters.real("channel_threshold", drawn_.channel_threshold, 0, most_threshold,
                    "that of the clusterizer, to draw it");
    parameters.real("seed_threshold", drawn_.seed_threshold, 0, most_threshold, "the same");
    parameters.text("file", path_, "the page to write, as HTML");
    parameters.flag("force", force_, "replace a file that exists");
  }

  void start(Job& job) override {
    if (!detid_) job.reject("detid", "no module to draw is given; use --detid");
    if (!job.has_conditions())
      job.reject("detid", "a module needs a cabling; give --conditions, or a `conditions` section");
    if (path_.empty()) job.reject("file", "no file to write is given");
    if (const auto conditions = job.state().conditions->for_all_runs()) find_module(*conditions, *detid_);
    digis_ = job.consumes<Digis>("input", input_, Place::host);
    status_ = job.consumes<Status>("input", input_, Place::host);
    if (job.offers<Medians>(input_)) medians_ = job.consumes<Medians>("input", input_, Place::host);
    if (!suppressor_.empty()) suppressed_ = job.consumes<Digis>("suppressed", suppressor_, Place::host);
    if (!clusterizer_.empty()) clusters_ = job.consumes<Clusters>("clusters", clusterizer_, Place::host);
    job.writes_file(path_);
    file_.emplace(path_, OutputFormat::html, force_);
  }

  void write(Batch& batch) override {
    if (events_.size() + batch.events.size() > most_events)
      throw ConfigError(
          fmt::format("a page holds {} events at most; choose fewer with --select or --events", most_events));
    const Conditions& conditions = *batch.conditions;
    conditions.require_cabling(batch.get(digis_).cabling());
    const std::uint32_t module = find_module(conditions, *detid_);
    const Range rows = conditions.cabling()->host().rows_of(module);
    if (Json& channels = calibrations_[conditions.origin()]; channels.empty()) {
      for (std::uint32_t row = rows.begin; row < rows.end; ++row)
        channels.push_back(describe_channel(conditions, row, clusters_ || suppressed_));
    }
    for (std::uint32_t event = 0; event < batch.events.size(); ++event) {
      Json& own =
          events_.emplace_back(Json{{"name", name_of(batch.events[event])}, {"conditions", conditions.origin()}});
      for (std::uint32_t row = rows.begin; row < rows.end; ++row)
        own["channels"].push_back(describe_data(batch, event, row));
      if (clusters_) own["clusters"] = list_clusters(batch.get(*clusters_).host(), event, module, conditions);
    }
  }

  void finish(Report& report) override {
    if (!report.keeps_output(events_.size())) return;
    if (events_.empty()) throw ConfigError("there was no event to draw");
    const Json result{{"detid", *detid_},
                      {"channel_threshold", drawn_.channel_threshold},
                      {"seed_threshold", drawn_.seed_threshold},
                      {"calibrations", calibrations_},
                      {"events", events_}};
    file_->write(make_page(page_template, {{"%RESULT%", result.dump(-1, ' ', false, Json::error_handler_t::replace)}}));
    file_->commit();
    log::info("the page is " + std::filesystem::absolute(path_).string());
  }

 private:
  Json describe_data(Batch& batch, std::uint32_t event, std::uint32_t row) const {
    const DigisView digis = batch.get(digis_).host();
    const StatusView status = batch.get(status_).host();
    const std::uint32_t input = digis.cabling.input[row];
    const Reason of_fed = status.of_fed(event, fed_of_input(input));
    const Reason reason = of_fed != Reason::ok ? of_fed : status.of_input(event, input);
    Json data{{"digis", list_digis(digis, event, row)},
              {"is_virgin", digis.kind_of(event, row) == ChannelKind::virgin_raw},
              {"is_processed", digis.kind_of(event, row) == ChannelKind::processed_raw},
              {"status", name_of(reason)},
              {"is_dropped", is_drop(reason)}};
    if (suppressed_) data["kept"] = list_digis(batch.get(*suppressed_).host(), event, row);
    if (const MedianPair pair = medians_ ? batch.get(*medians_).host().of_input(event, input) : MedianPair{};
        pair.apv0 != MedianPair::none)
      data["medians"] = Json::array({pair.apv0, pair.apv1});
    return data;
  }

  std::string input_;
  std::string suppressor_;
  std::string clusterizer_;
  std::optional<std::uint32_t> detid_;
  ClusterConfig drawn_;
  std::string path_;
  bool force_ = false;

  Token<Digis> digis_;
  Token<Status> status_;
  std::optional<Token<Medians>> medians_;
  std::optional<Token<Digis>> suppressed_;
  std::optional<Token<Clusters>> clusters_;
  std::optional<OutputFile> file_;
  Json calibrations_ = Json::object();  ///< by the origin of the conditions
  Json events_ = Json::array();
};

void describe(Plugin& plugin) {
  plugin.add<Plot>("plot", "Draws the strips of one module in each event, with calibrations and clusters, as a page.");
}

}  // namespace
}  // namespace stripunpack::plot

STRIPUNPACK_PLUGIN(stripunpack::plot::describe)
