#include "plugins/replay/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "dataformats/packed_feds.hpp"
#include "dataformats/raw_event.hpp"
#include "io/raw/event_writer.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

/// The event as the trigger's repacking leaves it: in the order of the ids, and without the FEDs of size 0.
std::vector<FedData> repacked(std::vector<FedData> feds, const PackedFedsView& packed, std::uint32_t event) {
  std::multimap<std::int64_t, FedData> by_id;  // it keeps the order of equal ids
  for (const FedData& fed : feds) by_id.emplace(fed.id, fed);
  std::ranges::transform(by_id, feds.begin(), [](const auto& entry) { return entry.second; });
  // Of a strip FED that occurs twice, only the first has been unpacked.
  const auto repeats =
      std::ranges::unique(feds, [](const FedData& a, const FedData& b) { return a.id == b.id && is_strip_fed(a.id); });
  feds.erase(repeats.begin(), repeats.end());
  std::erase_if(feds, [](const FedData& fed) { return fed.bytes.empty(); });
  for (FedData& fed : feds) {
    if (is_strip_fed(fed.id) && !packed.buffer(event, fed.id).empty()) fed.bytes = packed.buffer(event, fed.id);
  }
  return feds;
}

/// The writer of raw events.
class Record final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "what delivers the raw events");
    parameters.text("packed", packer_, "a `pack` module, whose buffers take the place of the input's");
    parameters.text("file", path_, "the file to write: the toy layout if its name ends in .bin, else FRD version 6");
    parameters.flag("force", force_, "replace a file that exists");
    parameters.flag("strips_only", strips_only_, "leave out the FEDs of other detectors");
  }

  void start(Job& job) override {
    if (path_.empty()) job.reject("file", "no file to write is given");
    raw_ = job.consumes<RawEvent>("input", input_, Place::host);
    if (job.offers<AllFeds>(input_)) all_feds_ = job.consumes<AllFeds>("input", input_, Place::host);
    if (!packer_.empty()) packed_ = job.consumes<PackedFeds>("packed", packer_, Place::host);
    job.writes_file(path_);
    writer_ = std::make_unique<EventWriter>(path_, force_);
  }

  void write(Batch& batch) override {
    std::unique_ptr<EventWriter> writer = std::move(writer_);
    for (std::uint32_t event = 0; event < batch.events.size(); ++event, ++events_) {
      EventId id = batch.events[event];
      // The toy layout has no ids, and CMSSW takes none that is 0.
      if (id.run == 0 && id.lumi == 0 && id.event == 0) id = {.run = 1, .lumi = 1, .event = id.index + 1};
      std::vector<FedData> feds = feds_of(batch, event);
      if (packed_) feds = repacked(std::move(feds), batch.get(*packed_).host(), event);
      writer->write(id, feds, all_feds_ && batch.get(*all_feds_).events[event].is_simulated);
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
  std::string packer_;
  std::string path_;
  bool force_ = false;
  bool strips_only_ = false;

  Token<RawEvent> raw_;
  std::optional<Token<AllFeds>> all_feds_;
  std::optional<Token<PackedFeds>> packed_;
  std::unique_ptr<EventWriter> writer_;  ///< null once it has failed
  std::uint64_t events_ = 0;
};

}  // namespace

void add_record(Plugin& plugin) { plugin.add<Record>("record", "Writes raw events to a file that `replay` reads."); }

}  // namespace stripunpack
