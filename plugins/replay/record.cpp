#include "plugins/replay/record.hpp"

#include <fmt/core.h>

#include <memory>
#include <string>
#include <vector>

#include "dataformats/raw_event.hpp"
#include "io/raw/event_writer.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

/// The writer of raw events.
class Record final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers the raw events");
    parameters.text("file", path_, "the file to write: the toy layout if its name ends in .bin, else FRD version 6");
    parameters.flag("force", force_, "replace a file that exists");
    parameters.flag("strips_only", strips_only_, "leave out the FEDs of other detectors");
  }

  void start(Job& job) override {
    if (path_.empty()) job.reject("file", "no file to write is given");
    raw_ = job.consumes<RawEvent>("input", input_, Place::host);
    if (job.offers<AllFeds>(input_)) all_feds_ = job.consumes<AllFeds>("input", input_, Place::host);
    job.writes_file(path_);
    writer_ = std::make_unique<EventWriter>(path_, force_);
  }

  void write(Batch& batch) override {
    std::unique_ptr<EventWriter> writer = std::move(writer_);
    for (std::uint32_t event = 0; event < batch.events.size(); ++event, ++events_) {
      EventId id = batch.events[event];
      // The toy layout has no ids, and CMSSW takes none that is 0.
      if (id.run == 0 && id.lumi == 0 && id.event == 0) id = {.run = 1, .lumi = 1, .event = id.index + 1};
      writer->write(id, feds_of(batch, event), all_feds_ && batch.get(*all_feds_).events[event].is_simulated);
    }
    writer_ = std::move(writer);
  }

  void finish(Report& report) override {
    const std::unique_ptr<EventWriter> writer = std::move(writer_);
    if (!writer || !report.keeps_output(events_)) return;
    writer->commit();
    if (report.input_is_partial) log::warn(fmt::format("{} has only the {} events that could be read", path_, events_));
  }

 private:
  std::vector<FedData> feds_of(Batch& batch, std::uint32_t event) const {
    std::vector<FedData> feds;
    if (all_feds_) {
      feds = batch.get(*all_feds_).events[event].feds;
      if (strips_only_) std::erase_if(feds, [](const FedData& fed) { return !is_strip_fed(fed.id); });
      return feds;
    }
    const RawEventView& raw = batch.get(raw_).host();
    for (std::uint32_t id = first_fed_id; is_strip_fed(id); ++id) {
      if (const Fragment fragment = raw.fragment(event, id); fragment.is_present())
        feds.push_back({id, raw.buffer(fragment)});
    }
    return feds;
  }

  std::string input_ = "source";
  std::string path_;
  bool force_ = false;
  bool strips_only_ = false;

  Token<RawEvent> raw_;
  std::optional<Token<AllFeds>> all_feds_;
  std::unique_ptr<EventWriter> writer_;  ///< null once it has failed
  std::uint64_t events_ = 0;
};

}  // namespace

void add_record(Plugin& plugin) { plugin.add<Record>("record", "Writes raw events to a file that `replay` reads."); }

}  // namespace stripunpack
