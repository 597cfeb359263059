#include "include/stripunpack/reader.hpp"

#include "api/products.hpp"
#include "plugins/replay/event_file.hpp"

namespace stripunpack::api {

struct Reader::State {
  std::unique_ptr<EventFile> file;
  std::uint64_t found = 0;

  /// A file that has thrown has no further events.
  std::optional<StoredEvent> find() {
    std::unique_ptr<EventFile> open = std::move(file);
    std::optional<StoredEvent> event = open ? open->next() : std::nullopt;
    if (!event) return event;
    file = std::move(open);
    event->id.index = found++;
    return event;
  }
};

Reader::Reader(const std::string& path) : state_(std::make_shared<State>(State{open_event_file(path)})) {}

std::optional<Event> Reader::next() {
  const std::optional<StoredEvent> stored = state_->find();
  if (!stored) return std::nullopt;
  const std::shared_ptr<std::uint8_t[]> bytes = std::make_unique_for_overwrite<std::uint8_t[]>(stored->bytes);
  const EventData data = stored->read({bytes.get(), stored->bytes});
  if (!data.damage.empty()) throw FileError(data.damage);
  Event event{.id = to_api(stored->id), .bytes = bytes};
  for (const FedData& fed : data.feds) event.feds.push_back({fed.id, fed.bytes});
  return event;
}

std::uint64_t Reader::skip(std::uint64_t events) {
  std::uint64_t skipped = 0;
  while (skipped < events && state_->find()) ++skipped;
  return skipped;
}

}  // namespace stripunpack::api
