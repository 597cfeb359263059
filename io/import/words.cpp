#include "io/import/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "io/import/findings.hpp"
#include "support/text.hpp"

namespace stripunpack::dumps {

Words Words::split(std::vector<std::string>& fields, std::vector<std::string_view>& words) {
  const auto separates = [](char letter) { return letter == '/' || letter == ':' || letter == '=' || letter == ' '; };
  words.clear();
  for (std::string& field : fields) {
    field = lower_case(field);
    for (auto begin = field.begin(); (begin = std::find_if_not(begin, field.end(), separates)) != field.end();) {
      const auto end = std::find_if(begin, field.end(), separates);
      words.emplace_back(std::exchange(begin, end), end);
    }
  }
  return Words(words);
}

std::optional<Words> Words::after(std::initializer_list<std::string_view> keywords) const {
  const auto found = std::ranges::search(words_, keywords);
  return found.empty() ? std::nullopt : std::optional(Words({found.end(), words_.end()}));
}

void Words::refuse(std::size_t i, std::string_view what, std::string_view expected) const {
  throw WrongValue(i < size() ? fmt::format("the {} '{}' is not {}", what, words_[i], expected)
                              : fmt::format("the {} is missing", what));
}

bool Words::is_integer(std::size_t i) const { return parse_integer((*this)[i]).has_value(); }

std::int64_t Words::integer(std::size_t i, std::string_view what) const {
  const auto value = parse_integer((*this)[i]);
  if (!value) refuse(i, what, "a whole number");
  return *value;
}

std::int64_t Words::hexadecimal(std::size_t i, std::string_view what) const {
  const std::string word((*this)[i]);
  const auto value = parse_integer(word.starts_with("0x") ? word : "0x" + word);
  if (!value) refuse(i, what, "a hexadecimal number");
  return *value;
}

float Words::last_real(std::size_t i, std::string_view what) const {
  if (size() > i + 1)
    throw WrongValue(fmt::format("'{}' follows the {}; decimals need a point, not a comma", words_[i + 1], what));
  float value = 0;
  const std::string_view word = (*this)[i];
  const auto [stop, error] = std::from_chars(word.begin(), word.end(), value);
  if (error != std::errc{} || stop != word.end()) refuse(i, what, "a number");
  return value;
}

}  // namespace stripunpack::dumps
