#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "dataformats/table.hpp"

namespace stripunpack {

/// Consecutive events. `events` has a row for each, and no `ends`.
struct ResultBlock {
  Table events{.name = "events"};
  std::vector<Table> tables;

  std::size_t event_count() const { return tables.front().ends.size(); }
};

struct WriteSettings {
  unsigned compression;  ///< 0 for none
  unsigned threads;      ///< the most that a file starts
};

/// What a result file says of itself.
struct ResultNotes {
  std::vector<std::pair<std::string, std::string>> texts;
  std::vector<std::pair<std::string, int>> numbers;
};

/// A file format for results. Every failure is a `FileError`. One thread at a time uses it, not always the same.
class ResultFile {
 public:
  virtual ~ResultFile() = default;
  /// Called at least once. All blocks have the same tables and columns. The file holds a few blocks until its threads
  /// have written them, so the failure that it throws may be that of an earlier one.
  virtual void append(const std::shared_ptr<const ResultBlock>& block) = 0;
  virtual void close(const ResultNotes& notes) = 0;
};

}  // namespace stripunpack
