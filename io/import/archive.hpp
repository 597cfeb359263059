#pragma once

#include <bit>
#include <cstdint>
#include <set>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace stripunpack::dumps {

/// Reads a payload of the conditions database: Boost's serialization, in the EOS portable binary archive. That has no
/// names or types, so the caller asks for the members of its class in order. Every failure is a `WrongValue`.
class Archive {
 public:
  /// Reads up to the first member.
  explicit Archive(std::span<const std::uint8_t> bytes);

  /// An integer or a float. A bool reads as a byte.
  template <class T>
  T number() {
    if constexpr (std::is_same_v<T, float>) {
      return std::bit_cast<float>(number<std::uint32_t>());
    } else {
      return static_cast<T>(integer(sizeof(T), std::is_signed_v<T>));
    }
  }

  template <class T>
  std::vector<T> numbers() {
    std::vector<T> values(vector_size(1));
    for (T& value : values) value = number<T>();
    return values;
  }

  /// A vector of the class `name`, which has `members` numbers. `read` reads those of one element.
  template <class Read>
  auto objects(std::string_view name, std::size_t members, Read read) {
    if (vectors_seen_.insert(name).second) header();
    std::vector<decltype(read())> values(vector_size(members));
    if (!values.empty() && classes_seen_.insert(name).second) header();
    for (auto& value : values) value = read();
    return values;
  }

  void skip_string() { at_ += count(1); }
  void require_end() const;

 private:
  /// A signed byte n, and then the |n| low bytes. The others are 0xFF if n is negative, and else 0.
  std::uint64_t integer(std::size_t width, bool is_signed);
  /// Refuses more elements than the rest of the payload can hold.
  std::size_t count(std::size_t least_bytes);
  std::size_t vector_size(std::size_t least_bytes);
  /// The tracking flag and version of a type, which stand only where it first occurs.
  void header();
  [[noreturn]] void fail(std::string_view cause) const;

  std::span<const std::uint8_t> bytes_;
  std::size_t at_ = 0;
  std::set<std::string_view> vectors_seen_;
  std::set<std::string_view> classes_seen_;
};

}  // namespace stripunpack::dumps
