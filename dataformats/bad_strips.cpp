#include "dataformats/bad_strips.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "dataformats/conditions.hpp"

namespace stripunpack {

void BadStrips::mark(std::size_t first, std::size_t count) {
  while (count != 0) {
    const std::size_t here = std::min<std::size_t>(count, word_bits - (first % word_bits));
    words_[first / word_bits] |= ~Word{0} >> (word_bits - here) << (first % word_bits);
    first += here;
    count -= here;
  }
}

void BadStrips::mark(const CablingView& cabling, Range rows, std::uint64_t first, std::uint64_t count) {
  // Most ranges lie within one pair of a module that has all its pairs.
  const std::uint64_t pair = first / strips_per_channel;
  if (pair < rows.size() && cabling.pair[rows.begin + pair] == pair && first + count <= (pair + 1) * strips_per_channel)
    return mark((rows.begin * strips_per_channel) + first, count);
  for (std::uint32_t row = rows.begin; row < rows.end; ++row) {
    const std::uint64_t start = cabling.first_strip(row);
    const std::uint64_t from = std::max(first, start);
    const std::uint64_t to = std::min(first + count, start + strips_per_channel);
    if (from < to) mark((row * strips_per_channel) + from - start, to - from);
  }
}

void BadStrips::flag(std::span<StripNoise> strips, const BadStrips& before) const {
  const auto flip = [](StripNoise& strip) { strip.signed_noise = -strip.signed_noise; };
  // Each change is a cache miss. Those of a stretch are listed and prefetched first, so that they overlap.
  constexpr std::size_t stretch = 256;
  std::array<std::uint32_t, stretch + 1> listed{};
  for (std::size_t start = 0; start < words_.size(); start += stretch) {
    std::size_t count = 0;
    for (std::size_t word = start; word < std::min(start + stretch, words_.size()); ++word) {
      listed[count] = word;
      count += words_[word] != before.words_[word] ? 1 : 0;
    }
    for (const std::size_t word : std::span(listed).first(count))
      __builtin_prefetch(&strips[(word * word_bits) + std::countr_zero(words_[word] ^ before.words_[word])], 1, 2);
    for (const std::size_t word : std::span(listed).first(count)) {
      const auto own = strips.subspan(word * word_bits).first<word_bits>();
      Word changed = words_[word] ^ before.words_[word];
      if (changed == ~Word{0}) {
        std::ranges::for_each(own, flip);
        continue;
      }
      for (; changed != 0; changed &= changed - 1) flip(own[std::countr_zero(changed)]);
    }
  }
}

Range rows_of_detid(const CablingView& cabling, std::uint32_t detid, std::uint32_t guess) {
  const bool begins_there =
      guess < cabling.shape.rows && cabling.detid[guess] == detid && (guess == 0 || cabling.detid[guess - 1] != detid);
  const std::uint32_t first =
      begins_there ? guess : std::ranges::lower_bound(cabling.detid, detid) - cabling.detid.begin();
  Range rows{first, first};
  while (rows.end < cabling.shape.rows && cabling.detid[rows.end] == detid) ++rows.end;
  return rows;
}

}  // namespace stripunpack
