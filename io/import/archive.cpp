#include "io/import/archive.hpp"

#include <fmt/core.h>

#include "io/import/findings.hpp"

namespace stripunpack::dumps {

Archive::Archive(std::span<const std::uint8_t> bytes) : bytes_(bytes) {
  constexpr std::uint8_t signature = 0x7F;
  if (bytes_.empty() || bytes_[0] != signature) fail("this is not a portable binary archive");
  ++at_;
  number<std::uint16_t>();  // the version of Boost's library
  header();
}

void Archive::require_end() const {
  if (at_ != bytes_.size()) fail(fmt::format("{} bytes follow the last member of the class", bytes_.size() - at_));
}

std::uint64_t Archive::integer(std::size_t width, bool is_signed) {
  if (at_ == bytes_.size()) fail("the payload is cut short");
  const bool is_negative = bytes_[at_] >= 0x80;
  const std::size_t length = is_negative ? 0x100 - bytes_[at_] : bytes_[at_];
  if (length > width || (is_negative && !is_signed)) fail("a number does not fit its member of the class");
  if (length >= bytes_.size() - at_) fail("the payload is cut short");
  std::uint64_t value = is_negative ? ~std::uint64_t{0} : 0;
  for (std::size_t i = length; i > 0; --i) value = value << 8U | bytes_[at_ + i];
  at_ += 1 + length;
  return value;
}

std::size_t Archive::count(std::size_t least_bytes) {
  const auto count = number<std::uint64_t>();
  if (const std::size_t left = bytes_.size() - at_; count > left / least_bytes)
    fail(fmt::format("{} elements cannot be in the {} bytes that are left", count, left));
  return count;
}

std::size_t Archive::vector_size(std::size_t least_bytes) {
  const std::size_t size = count(least_bytes);
  if (number<std::uint32_t>() != 0) fail("the elements of a vector have a version that we do not know");
  return size;
}

void Archive::header() {
  if (number<std::uint8_t>() != 0 || number<std::uint32_t>() != 0) fail("a class has a version that we do not know");
}

void Archive::fail(std::string_view cause) const { throw WrongValue(fmt::format("offset {}: {}", at_, cause)); }

}  // namespace stripunpack::dumps
