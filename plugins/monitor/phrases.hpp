#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <string>
#include <utility>
#include <vector>

namespace stripunpack::monitor {

using Phrases = std::vector<std::string>;

/// A list names this many, and counts the rest.
inline constexpr std::size_t most_named = 5;

inline std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

/// Such as "1 FED" and "2 channels". Counts of 0 are left out.
inline Phrases counted_each(const std::vector<std::pair<std::size_t, std::string_view>>& counts) {
  Phrases phrases;
  for (const auto& [count, noun] : counts) {
    if (count != 0) phrases.push_back(counted(count, noun));
  }
  return phrases;
}

/// Such as "a, b and c".
inline std::string joined(const Phrases& phrases) {
  if (phrases.size() == 1) return phrases.front();
  return fmt::format("{} and {}", fmt::join(std::span(phrases).first(phrases.size() - 1), ", "), phrases.back());
}

/// The same, with no more than `most_named`.
inline std::string listed(Phrases phrases) {
  if (const std::size_t count = phrases.size(); count > most_named) {
    phrases.resize(most_named);
    phrases.push_back(fmt::format("{} more", fmt::group_digits(count - most_named)));
  }
  return joined(phrases);
}

}  // namespace stripunpack::monitor
