#include "io/raw/event_file.hpp"

#include <fmt/core.h>

#include "io/raw/formats.hpp"
#include "support/errors.hpp"
#include "support/input_file.hpp"

namespace stripunpack {
namespace {

using Format = ReadOptions::Format;

Format recognise(ByteSource& source) {
  if (is_toy_file(source)) return Format::toy;
  if (source.has_text(0, "root")) return Format::root;
  if (is_frd_file(source)) return Format::frd;
  if (is_streamer_file(source)) return Format::streamer;
  source.fail(0,
              "this is not a file of raw events: it begins like none of FRD, streamer, ROOT and the toy layout (a "
              "list of files is given as @LIST, and a compressed file through a pipe)");
}

}  // namespace

EventData StoredEvent::recover(std::span<std::uint8_t> room, EventId& true_id) const {
  true_id = id;
  try {
    EventData data = read(room);
    true_id.event = data.number.value_or(id.event);
    return data;
  } catch (const CutFile& error) {
    return {.damage = error.what(), .is_lost = true, .is_cut = true};
  } catch (const FileError& error) {
    return {.damage = fmt::format("{}; event {} is skipped", error.what(), name_of(id)), .is_lost = true};
  }
}

void ReadOptions::check_size(std::uint64_t bytes, const std::function<std::string()>& place) const {
  if (bytes <= max_event_mib << 20U) return;
  throw FileError(fmt::format("{}: an event of {} bytes is past the limit of {} MiB, which --max-event-mib raises",
                              place(), bytes, max_event_mib));
}

std::unique_ptr<EventFile> open_event_file(const std::string& path, const ReadOptions& options) {
  if (is_url(path)) {
    if (options.format == Format::by_content || options.format == Format::root) return open_edm_file(path, options);
    throw ConfigError(path + ": only ROOT files can be read from a URL");
  }
  ByteSource source(path);
  if (!source.has(0, 1)) throw EmptyFile(source.name() + ": is empty");
  switch (options.format == Format::by_content ? recognise(source) : options.format) {
    case Format::frd: return open_frd_file(std::move(source), options);
    case Format::streamer: return open_streamer_file(std::move(source), options);
    case Format::toy: return open_toy_file(std::move(source), options);
    default:
      if (source.is_pipe()) source.fail(0, "a ROOT file cannot be read from a pipe");
      return open_edm_file(path, options);
  }
}

}  // namespace stripunpack
