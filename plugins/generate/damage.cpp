#include <algorithm>

#include "plugins/generate/pack_fed.hpp"
#include "support/bytes.hpp"

namespace stripunpack {
namespace {

enum class Damage : std::uint8_t {
  channel_status,
  channel_bytes,
  channel_size,
  tracker_header,
  inner_word,
  on_the_link,
  // These break the frame.
  outer_word,
  cut,
  count,
};

void flip_bit(std::uint64_t& word, Random& random) { word ^= std::uint64_t{1} << random.below(64); }

/// The length field stays true, so that the other channels can still be found.
void damage_channel(FedContent::Channel& channel, Damage damage, Random& random) {
  std::vector<std::uint8_t>& bytes = channel.bytes;
  if (damage == Damage::channel_status) channel.status = random.below(fed::full_debug::good);
  if (damage == Damage::channel_bytes && bytes.size() > fed::lite_header_bytes) {
    bytes[random.between(fed::lite_header_bytes, bytes.size() - 1)] = random.chance(0.2) ? 0 : random.below(256);
  }
  if (damage == Damage::channel_size && !bytes.empty()) {
    const std::uint32_t longer = bytes.size() + random.between(1, 8);
    bytes.resize(std::max(longer, fed::lite_header_bytes + 4) - 4, random.below(256));
    store<std::uint16_t>(bytes, 0, bytes.size());
  }
}

}  // namespace

std::vector<std::uint8_t> pack_damaged_fed(FedContent content, bool with_frame, Random& random) {
  const auto damage =
      static_cast<Damage>(random.below(static_cast<unsigned>(with_frame ? Damage::count : Damage::outer_word)));
  for (std::uint32_t i = random.between(1, 12); i > 0; --i) {
    damage_channel(content.channels[random.below(channels_per_fed)], damage, random);
  }

  std::vector<std::uint64_t> words = lay_out_fed(content);
  if (damage == Damage::tracker_header) flip_bit(words[1], random);
  if (damage == Damage::inner_word) flip_bit(words[random.between(2, words.size() - 2)], random);
  if (damage == Damage::outer_word) flip_bit(random.chance(0.5) ? words.front() : words.back(), random);

  std::vector<std::uint8_t> bytes = seal_fed(std::move(words), content.format);
  if (damage == Damage::on_the_link)
    bytes[random.between(fed::word_bytes, bytes.size() - fed::word_bytes - 1)] ^= 1U << random.below(8);
  if (damage == Damage::cut) {
    const std::uint32_t size = random.below(random.chance(0.3) ? fed::frame_bytes + 16 : bytes.size());
    bytes.resize(random.chance(0.1) ? size : size - (size % fed::word_bytes));
  }
  return bytes;
}

}  // namespace stripunpack
