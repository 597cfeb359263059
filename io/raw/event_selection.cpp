#include "io/raw/event_selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "support/errors.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

using Parts = std::array<NumberRange, 3>;

bool is_one(NumberRange range) { return range.first == range.last; }
bool is_all(NumberRange range) { return range.first == 0 && range.last == NumberRange::highest; }

std::optional<Parts> parse_parts(std::string_view text) {
  if (std::ranges::count(text, ':') != 2) return std::nullopt;
  Parts parts;
  for (NumberRange& part : parts) {
    const std::string_view word = text.substr(0, text.find(':'));
    text.remove_prefix(std::min(word.size() + 1, text.size()));
    const auto range = word == "*" ? NumberRange{} : parse_range(word);
    if (!range) return std::nullopt;
    part = *range;
  }
  return parts;
}

/// Two ends of a span, each of which has numbers and then perhaps `*`.
std::optional<std::pair<Parts, Parts>> parse_span(std::string_view text) {
  if (std::ranges::count(text, '-') != 1) return std::nullopt;
  const auto from = parse_parts(text.substr(0, text.find('-')));
  const auto to = parse_parts(text.substr(text.find('-') + 1));
  if (!from || !to || !std::ranges::is_partitioned(*from, is_one) || !std::ranges::is_partitioned(*to, is_one) ||
      std::ranges::lexicographical_compare(*to, *from, {}, &NumberRange::last, &NumberRange::first))
    return std::nullopt;
  return std::pair(*from, *to);
}

}  // namespace

/// The true number of an event, which may take reading it.
class EventSelection::LazyNumber {
 public:
  LazyNumber(const StoredEvent& event, std::vector<std::uint8_t>& room) : event_(event), room_(room) {}

  struct Number {
    std::uint64_t value;
    bool is_short;  ///< only its low half is known
  };

  Number get() {
    if (!number_ && !event_.may_be_renumbered) number_ = {event_.id.event, event_.has_short_number};
    if (number_) return *number_;
    room_.resize(std::max(room_.size(), event_.bytes));
    EventId id;
    const EventData data = event_.recover(room_, id);
    if (data.is_cut) throw FileError(data.damage);
    number_ = {id.event, event_.has_short_number && !data.number};
    return *number_;
  }

  bool is_in(NumberRange range) {
    if (is_all(range)) return true;
    const auto [value, is_short] = get();
    const std::uint64_t above_first = value - static_cast<std::uint64_t>(range.first);
    const bool by_low_half = is_short && range.first > largest_half;
    return (by_low_half ? above_first & largest_half : above_first) <=
           static_cast<std::uint64_t>(range.last - range.first);
  }

 private:
  const StoredEvent& event_;
  std::vector<std::uint8_t>& room_;
  std::optional<Number> number_;
};

void EventSelection::add(const std::string& text) {
  if (const auto indices = parse_range(text)) {
    indices_.emplace(indices->first, std::pair(indices->last, entries_.size()));
  } else if (const auto parts = parse_parts(text)) {
    add_box(*parts);
  } else if (const auto span = parse_span(text)) {
    add_span(span->first, span->second);
  } else {
    throw ConfigError(fmt::format(
        "select: '{}' is not RUN:LUMI:EVENT, an index, or a rising range such as 7:2-5:* or 7:2:10-7:5:90", text));
  }
  entries_.push_back({text});
}

void EventSelection::add_box(const Parts& parts) {
  const auto& [runs, lumis, events] = parts;
  if (is_one(events) && (is_one(runs) || is_all(runs)) && (is_one(lumis) || is_all(lumis))) {
    singles_.emplace(Pattern{is_one(runs) ? runs.first : any, is_one(lumis) ? lumis.first : any,
                             events.first & largest_half, events.first >> 32U},
                     entries_.size());
  } else if (std::ranges::all_of(parts, [](NumberRange range) { return range.first <= range.last; })) {
    boxes_.push_back({parts, entries_.size()});
  }
}

/// The ends share some leading parts. The span is the rest of the first end's section, all between, and the start of
/// the last end's.
void EventSelection::add_span(const Parts& from, const Parts& to) {
  Parts shared;
  std::size_t split = 0;
  for (; split < 2 && from[split].first == to[split].last; ++split) shared[split] = {to[split].last, to[split].last};
  for (std::size_t level = split; level < shared.size(); ++level) {
    // Above the event numbers, the ends' own values are left to the next level.
    const std::int64_t inner = level == 2 ? 0 : 1;
    const NumberRange after{std::min(from[level].first, NumberRange::highest - inner) + inner, NumberRange::highest};
    const NumberRange before{0, to[level].last - inner};
    Parts lower = shared;
    Parts upper = shared;
    for (std::size_t i = split; i < level; ++i) {
      lower[i] = {from[i].first, from[i].first};
      upper[i] = {to[i].last, to[i].last};
    }
    lower[level] = level == split ? NumberRange{after.first, before.last} : after;
    upper[level] = before;
    add_box(lower);
    if (level != split) add_box(upper);
  }
}

bool EventSelection::matches(const StoredEvent& event) {
  LazyNumber number(event, room_);
  // All three are asked, because each marks its entries.
  const std::array found{matches_index(event.id), matches_single(event.id, number), matches_box(event.id, number)};
  return std::ranges::count(found, true) != 0;
}

bool EventSelection::matches_index(const EventId& id) {
  while (!indices_.empty() && indices_.begin()->first <= id.index) {
    const auto [last, entry] = indices_.extract(indices_.begin()).mapped();
    entries_[entry].has_matched = true;
    end_of_indices_ = std::max(end_of_indices_, last + 1);
    if (has_numbers(id) && !std::exchange(has_told_of_index_, true))
      log::info(fmt::format("select: {0} is taken as an index, from 0; the event number {0} is *:*:{0}", id.index));
  }
  return id.index < end_of_indices_;
}

bool EventSelection::matches_single(const EventId& id, LazyNumber& number) {
  bool has_matched = false;
  for (const std::int64_t run : {std::int64_t{id.run}, any}) {
    for (const std::int64_t lumi : {std::int64_t{id.lumi}, any}) {
      const auto numbered = singles_.lower_bound({run, lumi, 0, 0});
      if (numbered == singles_.end() || numbered->first[0] != run || numbered->first[1] != lumi) continue;
      const auto [value, is_short] = number.get();
      const auto low = static_cast<std::int64_t>(value & largest_half);
      const auto high = static_cast<std::int64_t>(value >> 32U);
      const std::ranges::subrange found(singles_.lower_bound({run, lumi, low, high}),
                                        singles_.upper_bound({run, lumi, low, is_short ? largest_half : high}));
      for (const auto& [pattern, entry] : found) has_matched = entries_[entry].has_matched = true;
    }
  }
  return has_matched;
}

bool EventSelection::matches_box(const EventId& id, LazyNumber& number) {
  if (std::exchange(section_, {{id.run, id.lumi}}) != std::pair(id.run, id.lumi)) {
    of_section_.clear();
    std::ranges::copy_if(boxes_, std::back_inserter(of_section_), [&](const Box& box) {
      return box.parts[0].contains(id.run) && box.parts[1].contains(id.lumi);
    });
  }
  bool has_matched = false;
  for (const Box& box : of_section_) {
    if (number.is_in(box.parts[2])) has_matched = entries_[box.entry].has_matched = true;
  }
  return has_matched;
}

void EventSelection::warn_of_unmatched() const {
  constexpr std::size_t most_named = 10;
  std::vector<std::string_view> texts;
  for (const Entry& entry : entries_) {
    if (!entry.has_matched) texts.emplace_back(entry.text);
  }
  if (texts.empty()) return;
  const std::size_t named = std::min(texts.size(), most_named);
  log::warn(fmt::format("selected, but not in the input: {}{}", fmt::join(std::span(texts).first(named), " "),
                        texts.size() > named ? fmt::format(" and {} more", texts.size() - named) : ""));
}

}  // namespace stripunpack
