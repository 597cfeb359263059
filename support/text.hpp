#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace stripunpack {

/// A whole number in decimal, or in hexadecimal after `0x`. Nothing else may be in `text`.
std::optional<std::int64_t> parse_integer(std::string_view text);

std::string lower_case(std::string_view text);

/// The end of a message about an unknown `word`: the nearest of the valid `names`, and all of them.
std::string suggest(std::string_view word, std::span<const std::string> names);

}  // namespace stripunpack
