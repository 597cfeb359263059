#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/raw/event_file.hpp"

namespace stripunpack {

/// The events that the user has asked for. An event is looked up, and not compared with every entry.
class EventSelection {
 public:
  /// Throws a `ConfigError` unless `text` is `RUN:LUMI:EVENT`, where `*` stands for any number.
  void add(const std::string& text);
  bool is_empty() const { return entries_.empty(); }
  /// Whether an entry names `event`. It reads the event if that decides, because its data may have another number.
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
    std::size_t position;
    bool has_matched = false;
  };

  /// Marks the entries from `first` to `last`, and says whether there are any.
  bool mark(const Pattern& first, const Pattern& last);

  std::map<Pattern, Entry> entries_;
  std::vector<std::uint8_t> room_;
};

}  // namespace stripunpack
