#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stripunpack::dumps {

/// A line of a dump, or its end, as words in lower case. `/`, `:` and `=` separate them, as white space does.
/// A value that is missing or wrong throws `WrongValue`, which names it as `what`.
class Words {
 public:
  /// Lowers `fields` in place, and fills `words` with views of them.
  static Words split(std::vector<std::string>& fields, std::vector<std::string_view>& words);

  std::size_t size() const { return words_.size(); }
  /// The word at `i`, or an empty one past the end.
  std::string_view operator[](std::size_t i) const { return i < size() ? words_[i] : std::string_view(); }
  /// The words that follow `keywords`, if the line has those in a row.
  std::optional<Words> after(std::initializer_list<std::string_view> keywords) const;

  bool is_integer(std::size_t i) const;
  std::int64_t integer(std::size_t i, std::string_view what) const;
  /// The word may begin with `0x`.
  std::int64_t hexadecimal(std::size_t i, std::string_view what) const;
  /// The word must end the line, so that a decimal comma does not cut a number short.
  float last_real(std::size_t i, std::string_view what) const;

 private:
  explicit Words(std::span<const std::string_view> words) : words_(words) {}
  [[noreturn]] void refuse(std::size_t i, std::string_view what, std::string_view expected) const;

  std::span<const std::string_view> words_;
};

}  // namespace stripunpack::dumps
