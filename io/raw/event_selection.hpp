#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/raw/event_file.hpp"
#include "support/number_range.hpp"

namespace stripunpack {

/// The events that the user has asked for. An event is looked up, and not compared with every entry.
class EventSelection {
 public:
  static constexpr const char* help =
      "only these events: RUN:LUMI:EVENT, where a part may be * or FIRST-LAST; two of those joined by -; or an index";

  /// Throws a `ConfigError` unless `text` is one of the forms in `help`.
  void add(const std::string& text);
  bool is_empty() const { return entries_.empty(); }
  /// Whether an entry names `event`. It reads the event if that decides, because its data may have another number.
  /// Call it for all events in their order.
  bool matches(const StoredEvent& event);
  /// Logs the entries that no event has matched.
  void warn_of_unmatched() const;

 private:
  static constexpr std::int64_t any = -1;
  static constexpr std::int64_t largest_half = 0xFFFFFFFF;
  /// Run, lumi section, and the low and the high half of the event number. In this order, the entries that match a
  /// number of which only the low half is known are neighbours.
  using Pattern = std::array<std::int64_t, 4>;

  struct Entry {
    std::string text;
    bool has_matched = false;
  };
  /// A range of runs, one of lumi sections and one of event numbers.
  struct Box {
    std::array<NumberRange, 3> parts;
    std::size_t entry;
  };
  class LazyNumber;

  void add_box(const std::array<NumberRange, 3>& parts);
  void add_span(const std::array<NumberRange, 3>& from, const std::array<NumberRange, 3>& to);
  bool matches_index(const EventId& id);
  bool matches_single(const EventId& id, LazyNumber& number);
  bool matches_box(const EventId& id, LazyNumber& number);

  std::vector<Entry> entries_;
  std::multimap<Pattern, std::size_t> singles_;  ///< the entries that name one event number
  std::vector<Box> boxes_;
  /// The boxes that hold the run and lumi section of the last event.
  std::optional<std::pair<std::uint32_t, std::uint32_t>> section_;
  std::vector<Box> of_section_;
  /// By their first index, the last one and the entry of the ranges that have not begun.
  std::multimap<std::uint64_t, std::pair<std::uint64_t, std::size_t>> indices_;
  std::uint64_t end_of_indices_ = 0;  ///< of those that have begun
  bool has_told_of_index_ = false;
  std::vector<std::uint8_t> room_;
};

}  // namespace stripunpack
