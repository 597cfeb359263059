#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/parameters.hpp"
#include "io/raw/event_file.hpp"
#include "io/raw/event_selection.hpp"

namespace stripunpack {

/// Which events of which files are wanted, as the user gives it.
struct InputOptions {
  std::vector<std::string> files;
  std::vector<std::string> select;
  ReadOptions reading;

  void declare(Parameters& parameters);
};

/// The wanted events of a list of files, one file after the other.
class EventInput {
 public:
  /// Throws a `FileError` for a file that is missing, and a `ConfigError` for a malformed selection.
  explicit EventInput(const InputOptions& options);

  /// The files with events, and the lists that name them.
  std::vector<std::string> files_read() const;
  /// Returns nothing at the end. An event's index counts all events before it, wanted or not.
  /// An empty file among others is named in the log. If all are empty, that is a `FileError`.
  std::optional<StoredEvent> next();
  /// The file that was opened last, or null.
  const EventFile* file() const { return file_.get(); }

 private:
  void open_next_file();

  ReadOptions reading_;
  std::vector<std::string> lists_;
  std::vector<std::string> paths_;
  EventSelection selection_;
  std::size_t opened_ = 0;
  std::unique_ptr<EventFile> file_;
  std::uint64_t found_ = 0;
  bool has_ended_ = false;
};

}  // namespace stripunpack
