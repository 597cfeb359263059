#include "io/raw/inflate.hpp"

#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

namespace stripunpack {

bool inflate_body(std::span<const std::uint8_t> body, std::span<std::uint8_t> inflated) {
  constexpr std::size_t tag_bytes = 4;
  const auto has_tag = [&](std::uint8_t first, std::uint8_t second) {
    return body.size() >= tag_bytes && body[0] == first && body[1] == second;
  };
  if (has_tag('Z', 'S')) {
    const auto frame = body.subspan(tag_bytes);
    return ZSTD_decompress(inflated.data(), inflated.size(), frame.data(), frame.size()) == inflated.size();
  }
  if (has_tag('X', 'Z')) {
    std::uint64_t most_memory = 128U << 20U;  // twice what the highest level needs
    std::size_t read = tag_bytes;
    std::size_t written = 0;
    return lzma_stream_buffer_decode(&most_memory, 0, nullptr, body.data(), &read, body.size(), inflated.data(),
                                     &written, inflated.size()) == LZMA_OK &&
           written == inflated.size();
  }
  uLongf written = inflated.size();
  return uncompress(inflated.data(), &written, body.data(), body.size()) == Z_OK && written == inflated.size();
}

}  // namespace stripunpack
