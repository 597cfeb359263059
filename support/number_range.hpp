#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "support/text.hpp"

namespace stripunpack {

/// From the first number to the last, which is included. By default all that are not negative.
struct NumberRange {
  static constexpr std::int64_t highest = std::numeric_limits<std::int64_t>::max();

  std::int64_t first = 0;
  std::int64_t last = highest;

  bool contains(std::int64_t number) const { return number >= first && number <= last; }
};

/// Reads `N`, `FIRST-LAST`, or `FIRST-` for all from there on.
inline std::optional<NumberRange> parse_range(std::string_view text) {
  const std::size_t dash = text.find('-');
  const auto first = parse_integer(text.substr(0, dash));
  auto last = first;
  if (dash != std::string_view::npos)
    last = dash + 1 == text.size() ? NumberRange::highest : parse_integer(text.substr(dash + 1));
  if (!first || !last || *first > *last) return std::nullopt;
  return NumberRange{*first, *last};
}

}  // namespace stripunpack
