#include "io/raw/event_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/raw/byte_source.hpp"
#include "support/errors.hpp"
#include "support/input_file.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

/// The parts of `text` between `separators`, without the white space around them. Empty ones are left out.
std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    const std::size_t first = part.find_first_not_of(" \t");
    if (first != std::string_view::npos)
      parts.emplace_back(part.substr(first, part.find_last_not_of(" \t") + 1 - first));
  }
  return parts;
}

/// A path or a URL on each line; `#` begins a line of comment.
std::vector<std::string> read_list(const std::string& path) {
  constexpr std::size_t most_bytes = 64U << 20U;
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  ByteSource source(path);
  if (source.has(most_bytes, 1)) throw FileError(path + ": over 64 MiB, which is too large for a list of files");
  const auto bytes = source.peek(source.has_text(0, byte_order_mark) ? byte_order_mark.size() : 0, most_bytes);
  if (std::ranges::count(bytes, 0) != 0) throw FileError(path + ": a list of files must be ASCII or UTF-8 text");
  std::vector<std::string> paths = split({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, "\r\n");
  std::erase_if(paths, [](const std::string& line) { return line.starts_with('#'); });
  if (paths.empty()) throw FileError(path + ": the list names no file");
  for (std::string& line : paths) {
    if (line.size() > 2 && line.front() == '"' && line.back() == '"') line = line.substr(1, line.size() - 2);
  }
  return paths;
}

/// CMSSW and ROOT write `file:` or `file://` before a local name.
void remove_file_scheme(std::string& name) {
  if (lower_case(name).starts_with("file:")) name.erase(0, name.find("://") == 4 ? 7 : 5);
}

}  // namespace

void InputOptions::declare(Parameters& parameters) {
  parameters.list("files", files, "the files to read, in this order; - is standard input, and @LIST a file of names");
  parameters.choice("format", reading.format, {"auto", "frd", "streamer", "toy", "root"},
                    "the format of the files; auto goes by their content");
  parameters.text("label", reading.label, "which of several FED collections to read: LABEL[:INSTANCE[:PROCESS]]");
  parameters.list("select", select, EventSelection::help);
  parameters.integer("max_event_mib", reading.max_event_mib, 1, 1000, "the size in MiB past which an event is refused");
}

EventInput::EventInput(const InputOptions& options) : reading_(options.reading) {
  for (const std::string& entry : options.select) {
    for (const std::string& text : split(entry, ",; \r\n")) selection_.add(text);
  }
  if (selection_.is_empty() && !options.select.empty()) throw ConfigError("select names no event");
  for (const std::string& name : options.files) {
    if (name.starts_with('@')) {
      std::ranges::move(read_list(lists_.emplace_back(name.substr(1))), std::back_inserter(paths_));
    } else {
      paths_.push_back(name);
    }
  }
  for (std::string& path : paths_) {
    remove_file_scheme(path);
    if (!is_pipe(path) && !is_url(path)) const InputFile exists(path);
  }
}

std::vector<std::string> EventInput::files_read() const {
  std::vector<std::string> files = paths_;
  files.insert(files.end(), lists_.begin(), lists_.end());
  std::ranges::replace(files, "-", "/dev/stdin");
  return files;
}

std::optional<StoredEvent> EventInput::next() {
  while (!has_ended_) {
    if (std::optional<StoredEvent> event = file_ ? file_->next() : std::nullopt) {
      event->id.index = found_++;
      if (selection_.is_empty() || selection_.matches(*event)) return event;
    } else if (opened_ < paths_.size()) {
      open_next_file();
    } else {
      has_ended_ = true;
      selection_.warn_of_unmatched();
    }
  }
  return std::nullopt;
}

void EventInput::open_next_file() {
  try {
    file_ = open_event_file(paths_[opened_++], reading_);
  } catch (const EmptyFile& error) {
    if (!file_ && opened_ == paths_.size())
      throw FileError(std::string(error.what()) + (opened_ == 1 ? "" : ", as are all files before it"));
    log::warn(error.what());
  }
}

}  // namespace stripunpack
