#pragma once

#include <algorithm>
#include <string>
#include <utility>

#include "io/results/result_file.hpp"

namespace stripunpack {

/// Reads a result file in blocks of events. Every failure is a `FileError`.
class ResultReader {
 public:
  /// A block ends once it has this many rows in all its tables, or this many events.
  static constexpr std::uint64_t block_rows = 1U << 21U;
  static constexpr std::uint64_t block_events = 1U << 12U;
  /// No event has more in one table, even if all channels are in scope mode.
  static constexpr std::uint64_t most_event_rows = 1U << 26U;

  virtual ~ResultReader() = default;
  /// Those that the file has of the notes that `wanted` names.
  virtual ResultNotes notes(const ResultNotes& wanted) = 0;
  /// The tables and columns without rows, named so that a file of this format would store them as this one does.
  virtual ResultBlock layout() = 0;
  /// Adds the next events to a block that has the layout, in any order, and no rows. Adds none at the end.
  virtual void read(ResultBlock& block) = 0;

  /// Makes the next block begin at `event`, which the file has, and hold at most `most_events`.
  void seek(std::uint64_t event, std::uint64_t most_events) {
    next_ = event;
    most_events_ = std::min(most_events, block_events);
  }

 protected:
  std::uint64_t next_ = 0;  ///< event
  std::uint64_t most_events_ = block_events;
};

/// A column without rows, for each type that one can have, in their order.
inline std::vector<TableColumn> columns_of_each_type(const std::string& name) {
  using Values = decltype(TableColumn::values);
  return [&]<std::size_t... Index>(std::index_sequence<Index...>) {
    return std::vector<TableColumn>{{name, Values(std::in_place_index<Index>)}...};
  }(std::make_index_sequence<std::variant_size_v<Values>>());
}

}  // namespace stripunpack
