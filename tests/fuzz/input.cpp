#include "tests/fuzz/input.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <utility>

#include "cuda_utils/context.hpp"

namespace stripunpack::fuzz {

std::uint8_t Input::byte() {
  if (bytes_.empty()) return 0;
  return std::exchange(bytes_, bytes_.subspan(1)).front();
}

Bytes Input::part() {
  const auto separator = std::ranges::search_n(bytes_, 2, std::uint8_t{'~'});
  Bytes taken(bytes_.begin(), separator.begin());
  bytes_ = {separator.end(), bytes_.end()};
  return taken;
}

Bytes Input::rest() {
  const auto taken = std::exchange(bytes_, {});
  return {taken.begin(), taken.end()};
}

MemoryFile::MemoryFile(std::span<const std::uint8_t> bytes, Kind kind) {
  std::array<int, 2> ends{};
  if (kind == Kind::pipe) {
    require(::pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) == 0, "a pipe can be made");
  } else {
    ends.fill(::memfd_create("input", MFD_CLOEXEC));
  }
  descriptor_ = ends[0];
  require(bytes.empty() || std::cmp_equal(::write(ends[1], bytes.data(), bytes.size()), bytes.size()),
          "the input can be written");
  if (kind == Kind::pipe) ::close(ends[1]);
}

MemoryFile::~MemoryFile() { ::close(descriptor_); }

const Stream& host_stream() {
  static const Stream stream = Context({.host_pool = {.caching = false, .poison = 0xFF}}).make_stream();
  return stream;
}

void require(bool holds, std::string_view claim) {
  if (!holds) throw std::logic_error("it is not true that " + std::string(claim));
}

}  // namespace stripunpack::fuzz
