#include "stripunpack/reader.hpp"

#include "api/result.hpp"
#include "api/settings.hpp"
#include "io/raw/event_input.hpp"

namespace stripunpack::api {

struct Reader::State {
  explicit State(const InputOptions& options) : input(options) {}

  /// An input that has thrown has no further events.
  std::optional<StoredEvent> find() {
    if (std::exchange(has_ended, true)) return std::nullopt;
    std::optional<StoredEvent> event = input.next();
    has_ended = !event;
    return event;
  }

  EventInput input;
  bool has_ended = false;
};

Reader::Reader(const std::string& path, const Settings& settings) : Reader(std::vector{path}, settings) {}

Reader::Reader(const std::vector<std::string>& paths, const Settings& settings) {
  if (paths.empty()) throw ConfigError("no file is given");
  InputOptions options;
  stripunpack::Parameters(&options).apply({.name = "replay", .origin = "settings", .settings = to_settings(settings)});
  if (!options.files.empty()) throw ConfigError("a reader's file is its path, and not the setting `files`");
  options.files = paths;
  state_ = std::make_shared<State>(options);
}

std::optional<Event> Reader::next() {
  const std::optional<StoredEvent> stored = state_->find();
  if (!stored) return std::nullopt;
  const std::shared_ptr<std::uint8_t[]> bytes = std::make_unique_for_overwrite<std::uint8_t[]>(stored->bytes);
  stripunpack::EventId id;
  const EventData data = stored->recover({bytes.get(), stored->bytes}, id);
  if (!data.damage.empty()) throw FileError(data.damage);
  Event event{.id = to_api(id), .bytes = bytes};
  for (const FedData& fed : data.feds) event.feds.push_back({fed.id, fed.bytes});
  return event;
}

std::uint64_t Reader::skip(std::uint64_t events) {
  std::uint64_t skipped = 0;
  while (skipped < events && state_->find()) ++skipped;
  return skipped;
}

}  // namespace stripunpack::api
