#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/parameters.hpp"
#include "plugins/replay/event_file.hpp"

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
  /// Throws a `FileError` for a file that is missing, and a `ConfigError` for a selection that is none.
  explicit EventInput(const InputOptions& options);

  /// The files with events, and the lists that name them.
  std::vector<std::string> files_read() const;
  /// Nothing at the end. An event's index counts all events before it, wanted or not.
  std::optional<StoredEvent> next();
  /// The file that was opened last, or null.
  const EventFile* file() const { return file_.get(); }

 private:
  struct Wanted {
    std::string text;
    /// Nothing stands for any.
    std::optional<std::uint64_t> run;
    std::optional<std::uint64_t> lumi;
    std::optional<std::uint64_t> event;
    bool was_found = false;
  };

  static Wanted parse_wanted(const std::string& text);
  bool is_wanted(const StoredEvent& event);
  void warn_of_unfound();

  ReadOptions reading_;
  std::vector<std::string> lists_;
  std::vector<std::string> paths_;
  std::vector<Wanted> wanted_;
  std::size_t opened_ = 0;
  std::unique_ptr<EventFile> file_;
  std::uint64_t found_ = 0;
  bool has_ended_ = false;
};

}  // namespace stripunpack
