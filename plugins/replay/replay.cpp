#include <atomic>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "dataformats/raw_event_builder.hpp"
#include "io/raw/event_input.hpp"
#include "plugins/replay/record.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

/// Where an event is read to. Pinned memory fills fastest with stores that pass the cache, so an event that fits in a
/// core's cache goes there first. Others are read straight into the batch.
std::span<std::uint8_t> room_to_read(const StoredEvent& event, RawEventBuilder& builder, const Stream& stream) {
  constexpr std::size_t cached_bytes = 1'500'000;
  if (!stream.has_gpu() || event.bytes > cached_bytes) return builder.spare();
  thread_local std::vector<std::uint8_t> cached(cached_bytes);
  return cached;
}

/// The source that reads files.
class Replay final : public Source {
 public:
  void declare(Parameters& parameters) override {
    options_.declare(parameters);
    parameters.flag("all_feds", gives_all_feds_, "also give the FEDs of other detectors, for `record`");
  }

  void start(Job& job) override {
    if (options_.files.empty()) job.reject("files", "no file to replay is given");
    options_.reading.threads = job.state().threads;
    for (std::string& path : input_.emplace(options_).files_read()) job.reads_file(std::move(path));
    raw_ = job.produces<RawEvent>();
    if (gives_all_feds_) all_feds_ = job.produces<AllFeds>();
  }

  Claim claim(Quota most) override {
    std::vector<StoredEvent> events;
    std::size_t bytes = 0;
    most.bytes = std::min<std::uint64_t>(most.bytes, RawEventBuilder::max_bytes);
    while (events.size() < most.events) {
      const StoredEvent* event = peek();
      if (event == nullptr) break;
      const std::size_t room = RawEventBuilder::room_for(event->bytes);
      if (!events.empty() && (event->id.run != events.front().id.run || bytes + room > most.bytes)) break;
      bytes += room;
      events.push_back(*std::exchange(next_, std::nullopt));
    }
    has_thrown_ = events.empty() && failure_;
    if (has_thrown_) std::rethrow_exception(failure_);
    return {events.size(), [this, events = std::move(events), bytes](Batch& batch) { load(events, bytes, batch); },
            bytes};
  }

  void finish(Report& report) override {
    report.add("strip FED bytes", bytes_);
    if (repeats_ != 0) report.add("FEDs repeated in an event", repeats_);
    if (cut_off_ != 0 && !has_thrown_) log::error(cut_);
    skipped_ += cut_off_;
    if (skipped_ != 0) report.add("damaged events skipped", skipped_);
    if (incomplete_ != 0) report.add("damaged events with FEDs lost", incomplete_);
    if (skipped_ + incomplete_ != 0) report.status = ExitStatus::file;
    if (has_thrown_ || skipped_ + incomplete_ != 0) report.input_is_partial = true;
  }

 private:
  const StoredEvent* peek() {
    try {
      if (!next_ && !failure_) next_ = input_->next();
    } catch (const Error&) {
      failure_ = std::current_exception();
    }
    return next_ ? &*next_ : nullptr;
  }

  void load(const std::vector<StoredEvent>& events, std::size_t room, Batch& batch) {
    RawEventBuilder builder(events.size(), room, batch.stream());
    AllFeds all;
    for (const StoredEvent& event : events) {
      // The builder moves the strip FEDs over the others, so those need a room of their own.
      auto own = gives_all_feds_ ? std::make_unique_for_overwrite<std::uint8_t[]>(event.bytes) : nullptr;
      EventId id;
      EventData data =
          event.recover(own ? std::span(own.get(), event.bytes) : room_to_read(event, builder, batch.stream()), id);
      if (data.is_cut) {
        if (cut_off_++ == 0) cut_ = data.damage;
      } else if (!data.damage.empty() && (data.is_lost ? skipped_ : incomplete_)++ == 0) {
        log::error(data.damage + "; from here on this is only counted");
      }
      if (data.is_lost) continue;
      batch.events.push_back(id);
      builder.begin_event();
      for (const FedData& fed : data.feds) builder.add(fed.id, fed.bytes);
      if (own) all.events.push_back({std::move(own), std::move(data.feds), event.is_simulated});
    }
    repeats_ += builder.repeats();
    bytes_ += builder.bytes();
    batch.put(raw_, std::move(builder).finish());
    if (gives_all_feds_) batch.put(all_feds_, std::move(all));
  }

  InputOptions options_;
  bool gives_all_feds_ = false;
  Token<RawEvent> raw_;
  Token<AllFeds> all_feds_;

  std::optional<EventInput> input_;
  std::optional<StoredEvent> next_;
  /// What stands in the way of `next_`. It is thrown once the events before it have been claimed.
  std::exception_ptr failure_;
  bool has_thrown_ = false;

  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> repeats_ = 0;
  std::atomic<std::uint64_t> skipped_ = 0;
  std::atomic<std::uint64_t> incomplete_ = 0;
  /// Events lost to a file that was cut under us. The search for the next one reports that, unless these were the last.
  std::atomic<std::uint64_t> cut_off_ = 0;
  std::string cut_;
};

void describe(Plugin& plugin) {
  plugin.add<Replay>("replay", "The source that reads files of raw events. Makes RawEvent.");
  add_record(plugin);
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
