#include "support/past_cache.hpp"

#include <algorithm>
#include <cstring>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace stripunpack {

void copy_past_cache(std::span<const std::uint8_t> from, std::uint8_t* to) {
  std::size_t done = 0;
#ifdef __x86_64__
  const auto copy_word = [&] {
    long long word = 0;
    std::memcpy(&word, &from[done], sizeof word);
    _mm_stream_si64(reinterpret_cast<long long*>(to + done), word);
    done += sizeof word;
  };
  if (reinterpret_cast<std::uintptr_t>(to) % sizeof(__m128i) != 0 && from.size() >= 8) copy_word();
  for (; done + sizeof(__m128i) <= from.size(); done += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                     _mm_loadu_si128(reinterpret_cast<const __m128i*>(&from[done])));
  }
  if (done + 8 <= from.size()) copy_word();
#endif
  std::ranges::copy(from.subspan(done), to + done);
}

void finish_copies_past_cache() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace stripunpack
