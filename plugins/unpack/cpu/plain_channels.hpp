#pragma once

#include <array>
#include <cstdint>

#include "plugins/unpack/rules/channel_checks.hpp"

namespace stripunpack::cpu {

/// A short cut for the channels that nearly all data consist of: good status, and whole 8-bit groups in order that end
/// with the channel. It only ever says "plain"; every other channel is left to `check_channel`.
///
/// Channel by channel, each loop over groups would end in a mispredicted branch. So all channels of a FED advance
/// together, a group in each round, and those that go on are kept in a list without a branch.
class PlainChannels {
 public:
  PlainChannels(const WalkedFed& fed, const UnpackConfig& config);

  bool is_plain(std::uint32_t channel) const { return digis_[channel] != not_plain; }
  std::uint32_t digis(std::uint32_t channel) const { return digis_[channel]; }

 private:
  static constexpr std::uint32_t not_plain = ~0U;

  struct Walker {
    std::uint32_t position;
    std::uint32_t end;
    std::uint16_t next_strip;
    std::uint16_t digis;
    std::uint32_t channel;
  };
  using Walkers = std::array<Walker, channels_per_fed>;

  std::uint32_t start_walkers(const WalkedFed& fed, const UnpackConfig& config, Walkers& walkers);
  std::uint32_t advance(FedBuffer buffer, Walkers& walkers, std::uint32_t count);

  std::array<std::uint32_t, channels_per_fed> digis_;
};

}  // namespace stripunpack::cpu
