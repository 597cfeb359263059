#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "dataformats/event_name.hpp"
#include "engine/plugin.hpp"
#include "io/conditions/provenance.hpp"
#include "io/conditions/read_conditions.hpp"
#include "plugins/calibrate/add.hpp"
#include "plugins/calibrate/calibration.hpp"
#include "plugins/calibrate/calibrator.hpp"
#include "plugins/calibrate/report.hpp"
#include "plugins/unpack/cpu/locate.hpp"
#include "plugins/unpack/cuda/steps.hpp"
#include "plugins/unpack/reading_module.hpp"
#include "plugins/unpack/reference/unpack.hpp"
#include "plugins/unpack/rules/fed_buffer.hpp"
#include "support/log.hpp"

namespace stripunpack::calibration {
namespace {

/// Finds and checks the channels, and decodes none.
Located locate(Backend backend, RawEvent& raw, const std::shared_ptr<const Cabling>& cabling,
               const UnpackConfig& config, FaultTally& faults, const Stream& stream) {
  if (backend == Backend::reference) return reference::unpack(raw, cabling, config, faults, stream);
  if constexpr (with_cuda) {
    if (backend == Backend::cuda) return gpu::locate(raw.device(stream), cabling, config, faults.device_view(), stream);
  }
  Located located = cpu::locate(raw.host(), cabling, config, stream);
  faults.add(located.status.host());
  return located;
}

/// The product of that type that was announced last.
template <class T>
Token<T> consume_own(Job& job, Place place) {
  const auto newest_first = std::views::reverse(job.state().products);
  return {job.consumes(*std::ranges::find(newest_first, std::string_view(T::name), &ProductEntry::type), place)};
}

/// A FED that is dropped may have any mode in its header.
void require_virgin_raw(const RawEventView& raw, const StatusView& status) {
  for (std::uint32_t i = 0; i < raw.fragments.size(); ++i) {
    const Fragment fragment = raw.fragments[i];
    if (!fragment.is_present() || !status.cabling.fed_is_cabled[i % fed_count] || is_drop(status.feds[i])) continue;
    FedBuffer buffer(raw.buffer(fragment).data(), fragment.size);
    if (buffer.open() != Reason::ok || buffer.mode() == fed::Mode::virgin_raw) continue;
    throw ConfigError(
        fmt::format("FED {} has another readout mode than virgin raw, which a pedestal run needs; "
                    "`stripunpack inspect` lists the modes of a file",
                    first_fed_id + (i % fed_count)));
  }
}

/// What a pedestal run cannot measure.
void keep_gains(const ConditionsTables& old, const CablingView& cabling, ConditionsTables& tables) {
  check_connections(old.connections, old.describe_row);
  tables.bad_modules = old.bad_modules;
  if (old.gain.empty()) return;
  tables.gain.assign(tables.connections.size() * apvs_per_channel, 1);
  for (std::size_t from = 0; from < old.connections.size(); ++from) {
    const Connection& connection = old.connections[from];
    if (const std::size_t row = cabling.row_of_input[input_of(connection.fed, connection.channel)];
        row != CablingView::no_row)
      std::copy_n(&old.gain[from * apvs_per_channel], apvs_per_channel, &tables.gain[row * apvs_per_channel]);
  }
}

class CalibrateModule final : public ReadingModule {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers the raw events");
    parameters.backend(asked_backend_);
    parameters.text("file", path_, "the conditions file to write, as HDF5");
    parameters.text("report", report_path_, "a file for maps of pedestals and noise, as HTML");
    parameters.text("gains_from", gains_from_, "a conditions file whose gains and bad modules are kept");
    parameters.integer("min_events", limits_.min_events, held_events, most_events,
                       "the events that a channel needs; one with fewer is marked as bad");
    parameters.real("low_noise", limits_.low_noise, 0, 1, "a strip is bad under this share of its APV's median noise");
    parameters.real("high_noise", limits_.high_noise, 1, 1000, "a strip is bad over this multiple of it");
    parameters.flag("crc", reading_.crc, "drop FEDs whose CRC is wrong, or has failed on the link");
    parameters.flag("force", force_, "replace files that exist");
  }

  void start(Job& job) override {
    if (!job.has_conditions())
      job.reject("", "a calibration needs a cabling; give --conditions, or a `conditions` section");
    if (path_.empty()) job.reject("file", "no file to write is given");
    backend_ = job.backend(asked_backend_);
    threads_ = job.state().threads;
    stream_ = job.context().make_stream();
    start_reading(job, reading_);
    locs_ = consume_own<ChannelLocs>(job, place_of(backend_));
    status_ = consume_own<Status>(job, Place::host);
    job.reads_file(gains_from_);
    job.writes_file(path_);
    job.writes_file(report_path_);
    if (!report_path_.empty()) report_.emplace(report_path_, OutputFormat::html, force_);
    file_.emplace(path_, OutputFormat::hdf5, force_);
    if (gains_from_.empty()) return;
    ConditionsTables old = read_conditions(gains_from_);
    kept_ = {.connections = std::move(old.connections),
             .gain = std::move(old.gain),
             .bad_modules = std::move(old.bad_modules),
             .describe_row = old.describe_row};
  }

  ModuleInstance make_instance(const Stream& stream) override {
    const auto faults = std::make_shared<FaultTally>(place_of(backend_), stream);
    const auto acquire = [this, faults](Batch& batch) {
      put(batch, locate(backend_, raw(batch), batch.conditions->cabling(), reading_, *faults, batch.stream()));
    };
    return {acquire, watch(faults)};
  }

  void write(Batch& batch) override {
    require_virgin_raw(raw(batch).host(), batch.get(status_).host());
    ReadingModule::write(batch);
    batch.stream().select_device();
    if (!calibrator_) calibrator_.emplace(backend_, reading_, batch.conditions->cabling(), threads_, *stream_);
    if (calibrator_->cabling() != batch.conditions->cabling())
      throw ConfigError("the conditions change with the run; calibrate with one cabling");
    calibrator_->add(raw(batch), batch.get(locs_), batch.stream());
    if (events_ == 0) first_ = batch.events.front();
    last_ = batch.events.back();
    events_ += batch.events.size();
  }

  void finish(Report& report) override {
    ReadingModule::finish(report);
    if (!report.keeps_output(events_)) return;
    if (events_ < limits_.min_events) {
      throw ConfigError(fmt::format("too few events for a calibration: there are {}, and min_events is {}", events_,
                                    limits_.min_events));
    }
    const CablingView& cabling = calibrator_->cabling()->host();
    Calibration calibration = calibrate(calibrator_->finish(), cabling, limits_);
    tell(calibration, report);
    keep_gains(kept_, cabling, calibration.tables);
    write_hdf5_conditions(calibration.tables, {.sources = sources()}, *file_);
    if (!report_) return;
    report_->write(
        make_report(calibration, limits_, std::filesystem::path(path_).filename(), "Calibrated from " + scope() + '.'));
    report_->commit();
    log::info("the report is " + std::filesystem::absolute(report_path_).string());
  }

 private:
  void tell(const Calibration& calibration, Report& report) const {
    const auto count = [&](Flaw flaw) { return static_cast<std::size_t>(std::ranges::count(calibration.flaws, flaw)); };
    const std::size_t left_out = count(Flaw::too_few_events) / strips_per_channel;
    if (left_out == calibration.events.size()) {
      throw ConfigError(
          fmt::format("too few events for a calibration: no cabled channel has data in more than {}, and "
                      "min_events is {}",
                      std::ranges::max(calibration.events), limits_.min_events));
    }
    if (left_out != 0) {
      log::warn(fmt::format("{} of the {} cabled channels have data in fewer than {} events, and are marked as bad",
                            left_out, calibration.events.size(), limits_.min_events));
    }
    report.add("channels calibrated", calibration.events.size() - left_out);
    report.add("channels with too few events", left_out);
    report.add("quiet strips", count(Flaw::quiet));
    report.add("noisy strips", count(Flaw::noisy));
    report.add("saturated strips", count(Flaw::saturated));
  }

  std::string scope() const { return fmt::format("{} events, {} to {}", events_, name_of(first_), name_of(last_)); }

  std::string sources() const {
    std::string text = fmt::format("pedestals, noise and bad strips: calibrated from {}\n", scope());
    if (!kept_.gain.empty() || !kept_.bad_modules.empty())
      text += fmt::format("gains and bad modules: {}\n", gains_from_);
    return text;
  }

  std::string path_;
  std::string report_path_;
  std::string gains_from_;
  Limits limits_;
  UnpackConfig reading_;
  bool force_ = false;

  unsigned threads_ = 1;
  std::optional<Stream> stream_;
  Token<ChannelLocs> locs_;
  Token<Status> status_;
  std::optional<PendingFile> file_;
  std::optional<OutputFile> report_;
  ConditionsTables kept_;
  std::optional<Calibrator> calibrator_;
  std::uint64_t events_ = 0;
  EventId first_;
  EventId last_;
};

void describe(Plugin& plugin) {
  plugin.add<CalibrateModule>(
      "calibrate", "Measures pedestals and noise in a virgin-raw run, and writes them as conditions. Makes Status.");
  if constexpr (with_cuda) plugin.kernels = [] { return std::vector{add_attributes()}; };
}

}  // namespace
}  // namespace stripunpack::calibration

STRIPUNPACK_PLUGIN(stripunpack::calibration::describe)
