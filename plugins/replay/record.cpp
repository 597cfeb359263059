#include "plugins/replay/record.hpp"

#include <fmt/core.h>

#include <vector>

#include "support/log.hpp"

namespace stripunpack {

void Record::declare(Parameters& parameters) {
  parameters.text("input", input_, "what delivers the raw events");
  parameters.text("file", path_, "the file to write: the toy layout if its name ends in .bin, else FRD version 6");
  parameters.flag("force", force_, "replace a file that exists");
  parameters.flag("strips_only", strips_only_, "leave out the FEDs of other detectors");
}

void Record::start(Job& job) {
  if (path_.empty()) job.reject("file", "no file to write is given");
  raw_ = job.consumes<RawEvent>("input", input_, Place::host);
  if (job.offers<AllFeds>(input_)) all_feds_ = job.consumes<AllFeds>("input", input_, Place::host);
  job.writes_file(path_);
  writer_ = std::make_unique<EventWriter>(path_, force_);
}

std::vector<FedData> Record::feds_of(Batch& batch, std::uint32_t event) const {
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

void Record::write(Batch& batch) {
  std::unique_ptr<EventWriter> writer = std::move(writer_);
  for (std::uint32_t event = 0; event < batch.events.size(); ++event, ++events_) {
    EventId id = batch.events[event];
    // The toy layout has no ids, and CMSSW takes none that is 0.
    if (id.run == 0 && id.lumi == 0 && id.event == 0) id = {.run = 1, .lumi = 1, .event = id.index + 1};
    writer->write(id, feds_of(batch, event), all_feds_ && batch.get(*all_feds_).events[event].is_simulated);
  }
  writer_ = std::move(writer);
}

void Record::finish(Report& report) {
  const std::unique_ptr<EventWriter> writer = std::move(writer_);
  if (!writer || !report.keeps_output(events_)) return;
  writer->commit();
  if (report.input_is_partial) log::warn(fmt::format("{} has only the {} events that could be read", path_, events_));
}

}  // namespace stripunpack
