#include "plugins/replay/record.hpp"

#include <vector>

namespace stripunpack {

void Record::declare(Parameters& parameters) {
  parameters.text("input", input_, "what delivers the raw events");
  parameters.text("file", path_, "the file to write: the toy layout if its name ends in .bin, else FRD version 6");
  parameters.flag("force", force_, "replace a file that exists");
}

void Record::start(Job& job) {
  if (path_.empty()) job.reject("file", "no file to write is given");
  raw_ = job.consumes<RawEvent>("input", input_, Place::host);
  writer_ = std::make_unique<EventWriter>(path_, force_);
}

void Record::write(Batch& batch) {
  const RawEventView& raw = batch.get(raw_).host();
  for (std::uint32_t event = 0; event < raw.shape.events; ++event) {
    std::vector<FedData> feds;
    for (std::uint32_t id = first_fed_id; is_strip_fed(id); ++id) {
      if (const Fragment fragment = raw.fragment(event, id); fragment.is_present())
        feds.push_back({id, raw.buffer(fragment)});
    }
    writer_->write(batch.events[event], feds);
  }
}

void Record::finish(Report& report) {
  if (!report.job_has_failed) writer_->commit();
  writer_.reset();
}

}  // namespace stripunpack
