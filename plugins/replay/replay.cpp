#include "plugins/replay/replay.hpp"

#include "dataformats/raw_event_builder.hpp"
#include "support/input_file.hpp"
#include "support/log.hpp"

namespace stripunpack {

void Replay::declare(Parameters& parameters) { parameters.list("files", paths_, "the files to read, in this order"); }

void Replay::start(Job& job) {
  if (paths_.empty()) job.reject("files", "no file to replay is given");
  for (const std::string& path : paths_) const InputFile exists(path);
  raw_ = job.produces<RawEvent>();
}

const StoredEvent* Replay::peek() {
  try {
    while (!next_ && !failure_ && (file_ || opened_ < paths_.size())) {
      if (!file_) file_ = open_event_file(paths_[opened_++]);
      next_ = file_->next();
      if (next_) {
        next_->id.index = found_++;
      } else {
        file_.reset();
      }
    }
  } catch (const FileError&) {
    failure_ = std::current_exception();
  }
  return next_ ? &*next_ : nullptr;
}

Source::Claim Replay::claim(std::uint64_t most) {
  std::vector<StoredEvent> events;
  std::size_t bytes = 0;
  while (events.size() < most) {
    const StoredEvent* event = peek();
    if (event == nullptr) break;
    bytes += RawEventBuilder::room_for(event->bytes);
    if (!events.empty() && (event->id.run != events.front().id.run || bytes > RawEventBuilder::max_bytes)) break;
    events.push_back(*std::exchange(next_, std::nullopt));
  }
  if (events.empty() && failure_) std::rethrow_exception(failure_);
  return {events.size(), [this, events = std::move(events)](Batch& batch) { load(events, batch); }, bytes};
}

void Replay::load(const std::vector<StoredEvent>& events, Batch& batch) {
  std::size_t room = 0;
  for (const StoredEvent& event : events) room += RawEventBuilder::room_for(event.bytes);
  RawEventBuilder builder(events.size(), room, batch.stream());
  for (const StoredEvent& event : events) {
    const EventData data = event.read(builder.spare());
    if (!data.damage.empty() && (data.is_lost ? skipped_ : incomplete_)++ == 0) {
      log::error(data.damage + "; from here on this is only counted");
    }
    if (data.is_lost) continue;
    batch.events.push_back(event.id);
    builder.begin_event();
    for (const FedData& fed : data.feds) builder.add(fed.id, fed.bytes);
  }
  repeats_ += builder.repeats();
  bytes_ += builder.bytes();
  batch.put(raw_, std::move(builder).finish());
}

void Replay::finish(Report& report) {
  report.add("strip FED bytes", bytes_);
  if (repeats_ != 0) report.add("FEDs repeated in an event", repeats_);
  if (skipped_ != 0) report.add("damaged events skipped", skipped_);
  if (incomplete_ != 0) report.add("damaged events with FEDs lost", incomplete_);
  if (skipped_ + incomplete_ != 0) report.status = ExitStatus::file;
}

}  // namespace stripunpack
