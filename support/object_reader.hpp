#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/errors.hpp"

namespace stripunpack {

/// Goes through bytes in ROOT's big-endian framing, and never past their end. Every failure is a `FileError`.
class ObjectReader {
 public:
  /// `place` begins the messages, and must outlive the reader.
  ObjectReader(std::span<const std::uint8_t> bytes, std::string_view place) : bytes_(bytes), place_(place) {}

  std::span<const std::uint8_t> rest() const { return bytes_; }
  std::string_view place() const { return place_; }

  std::span<const std::uint8_t> bytes(std::size_t count) {
    if (count > bytes_.size()) fail("a size points past the end of its object");
    const auto taken = bytes_.first(count);
    bytes_ = bytes_.subspan(count);
    return taken;
  }

  template <class T>
  T number() {
    T value = 0;
    for (const std::uint8_t byte : bytes(sizeof(T))) value = static_cast<T>(value << 8U | byte);
    return value;
  }

  std::string text() {
    const auto length = number<std::uint8_t>();
    const auto letters = bytes(length == 0xFF ? number<std::uint32_t>() : length);
    return {letters.begin(), letters.end()};
  }

  /// Steps over a byte count and what it counts, and gives a reader of that. A null pointer counts nothing.
  ObjectReader counted() {
    constexpr std::uint32_t flag = 0x40000000;
    const auto count = number<std::uint32_t>();
    if (count != 0 && (count & flag) == 0) fail("an object has no byte count");
    return {bytes(count & ~flag), place_};
  }

  /// Steps over a class version. Old files have 0 there, and a checksum after it.
  std::uint16_t version() {
    const auto version = number<std::uint16_t>();
    if (version == 0) number<std::uint32_t>();
    return version;
  }

  /// Steps over an object, and gives a reader of its members.
  ObjectReader object() {
    ObjectReader members = counted();
    members.version();
    return members;
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw FileError(std::string(place_).append(": ").append(problem));
  }

 private:
  std::span<const std::uint8_t> bytes_;
  std::string_view place_;
};

}  // namespace stripunpack
