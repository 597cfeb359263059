#pragma once

#include <string>
#include <utility>
#include <vector>

#include "dataformats/table.hpp"

namespace stripunpack {

/// Consecutive events. `events` has a row for each, and no `ends`.
struct ResultBlock {
  Table events{.name = "events"};
  std::vector<Table> tables;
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
  /// Called at least once. All blocks have the same tables and columns.
  virtual void append(const ResultBlock& block) = 0;
  virtual void close(const ResultNotes& notes) = 0;
};

}  // namespace stripunpack
