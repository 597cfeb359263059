#include "io/raw/event_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "support/errors.hpp"
#include "support/log.hpp"
#include "support/text.hpp"

namespace stripunpack {

void EventSelection::add(const std::string& text) {
  std::vector<std::int64_t> numbers;
  for (const auto& letters : std::views::split(text, ':')) {
    const std::string_view part(letters.begin(), letters.end());
    const std::int64_t number = parse_integer(part).value_or(any);
    if ((number < 0 && part != "*") || std::ranges::count(text, ':') != 2)
      throw ConfigError(fmt::format("select: '{}' is not RUN:LUMI:EVENT", text));
    numbers.push_back(number);
  }
  const std::int64_t event = numbers[2];
  entries_.try_emplace(event == any ? Pattern{numbers[0], numbers[1], any, any}
                                    : Pattern{numbers[0], numbers[1], event & largest_half, event >> 32U},
                       Entry{text, entries_.size()});
}

bool EventSelection::matches(const StoredEvent& event) {
  EventId id = event.id;
  bool is_short = event.has_short_number;
  bool must_read = event.may_be_renumbered;
  bool has_matched = false;
  for (const std::int64_t run : {std::int64_t{id.run}, any}) {
    for (const std::int64_t lumi : {std::int64_t{id.lumi}, any}) {
      has_matched |= mark({run, lumi, any, any}, {run, lumi, any, any});
      const auto numbered = entries_.lower_bound({run, lumi, 0, 0});
      if (numbered == entries_.end() || numbered->first[0] != run || numbered->first[1] != lumi) continue;
      if (std::exchange(must_read, false)) {
        room_.resize(std::max(room_.size(), event.bytes));
        const EventData data = event.recover(room_, id);
        if (data.is_cut) throw FileError(data.damage);
        if (data.number) is_short = false;
      }
      const auto low = static_cast<std::int64_t>(id.event & largest_half);
      const auto high = static_cast<std::int64_t>(id.event >> 32U);
      has_matched |= mark({run, lumi, low, high}, {run, lumi, low, is_short ? largest_half : high});
    }
  }
  return has_matched;
}

bool EventSelection::mark(const Pattern& first, const Pattern& last) {
  const std::ranges::subrange found(entries_.lower_bound(first), entries_.upper_bound(last));
  for (auto& [pattern, entry] : found) entry.has_matched = true;
  return !found.empty();
}

void EventSelection::warn_of_unmatched() const {
  constexpr std::size_t most_named = 10;
  std::map<std::size_t, std::string_view> texts;
  for (const auto& [pattern, entry] : entries_) {
    if (!entry.has_matched) texts[entry.position] = entry.text;
  }
  if (texts.empty()) return;
  std::string names;
  for (const auto& [position, text] : std::views::take(texts, most_named)) names += fmt::format(" {}", text);
  log::warn(fmt::format("selected, but not in the input:{}{}", names,
                        texts.size() > most_named ? fmt::format(" and {} more", texts.size() - most_named) : ""));
}

}  // namespace stripunpack
