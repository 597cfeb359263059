#pragma once

#include <cstdint>

#include "cuda_utils/warp.cuh"
#include "plugins/unpack/rules/crc_algebra.hpp"
#include "plugins/unpack/rules/fed_checks.hpp"

// The checks of a whole FED, by one warp. All lanes call these together, and all get the same answer.

namespace stripunpack::gpu {

/// Adds in the sums of the lanes `Distance` higher, whose words lie as many places earlier, and so on down to 1.
template <unsigned Distance>
__device__ __forceinline__ std::uint32_t join_crc_sums(std::uint32_t sum) {
  sum ^= crc::reduce_once(crc::times_power<64 * Distance>(__shfl_down_sync(warp::all_lanes, sum, Distance)));
  if constexpr (Distance > 1) sum = join_crc_sums<Distance / 2>(sum);
  return sum;
}

/// The CRC that the buffer should state. Lane `l` sums every 32nd word, ending `l` words before the last one in front
/// of the trailer.
__device__ __forceinline__ std::uint32_t crc_of(const FedBuffer& fed) {
  const std::uint32_t last = fed.words() - 2;
  std::uint32_t index = (last - warp::lane()) % warp::size;
  std::uint64_t sum = 0;
  if (index <= last) sum = index == 0 ? crc::first_word(fed) : fed.normal_inner(fed.received_word(index));
  auto parity = static_cast<std::uint32_t>(sum ^ (sum >> 32U));
  // The halves are loaded apart, so that their addresses make the exchange.
  const auto* low = fed.halves() + (2 * index) + (fed.flip() == 3 ? 1 : 0);
  const auto* high = fed.halves() + (2 * index) + (fed.flip() == 3 ? 0 : 1);
#pragma unroll 2
  for (index += warp::size; index <= last; index += warp::size) {
    low += 2 * warp::size;
    high += 2 * warp::size;
    sum = crc::append<warp::size>(sum, (std::uint64_t{*high} << 32U) | *low);
    parity ^= *low ^ *high;
  }
  const bool odd = crc::has_odd_parity(warp::ballot(crc::has_odd_parity(parity)));
  return crc::finish(fed, warp::from_lane(join_crc_sums<warp::size / 2>(crc::reduce(sum)), 0), odd);
}

/// Finds the channels of the units in the payload.
///
/// With a full-debug header, lane `u` walks unit `u` from where the stated lengths put it. Those are only a hint:
/// unless each walk ends where the next began, lane 0 walks all units in turn, as it must for the APV-error header.
__device__ __forceinline__ Walk find_channels(const WalkedFed& fed, ChannelExtent* extents) {
  const FedBuffer& buffer = fed.buffer;
  if (buffer.has_full_debug_header()) {
    const unsigned unit = warp::lane();
    const bool walks = (fed.units_in_payload() >> unit & 1U) != 0;
    const std::uint32_t stated = walks ? round_up(buffer.stated_length(unit), fed::word_bytes) : 0;
    const auto [before, total] = warp::sum_scan(stated);
    const std::uint32_t begin = buffer.payload_begin() + before;
    const bool fails =
        walks &&
        walk_unit(buffer, fed.rule.minimum_length, begin, &extents[unit * channels_per_unit]).end != begin + stated;
    __syncwarp();
    if (!warp::any(fails)) return {Reason::ok, buffer.payload_begin() + total};
  }
  Walk walk{};
  if (warp::lane() == 0) walk = walk_units(buffer, fed.rule.minimum_length, fed.units_in_payload(), extents);
  __syncwarp();
  return {static_cast<Reason>(warp::from_lane(static_cast<unsigned>(walk.fault), 0)), warp::from_lane(walk.end, 0)};
}

/// Lane `u` checks unit `u`.
__device__ __forceinline__ Reason check_fully(const WalkedFed& fed, const Walk& walk) {
  if (walk.end != fed.buffer.payload_end()) return Reason::payload_length_mismatch;
  const Reason fault = warp::lane() < units_per_fed ? check_unit_fully(fed, warp::lane()) : Reason::ok;
  if (warp::any(fault == Reason::packet_code_mismatch)) return Reason::packet_code_mismatch;
  return warp::any(fault != Reason::ok) ? Reason::fe_length_mismatch : Reason::ok;
}

/// Makes every check of a FED, in order. If it passes, the rest of `fed` is filled in.
__device__ __forceinline__ Reason check_fed(WalkedFed& fed, ChannelExtent* extents, const ModeRules& rules,
                                            const UnpackConfig& config) {
  if (const Reason fault = fed.buffer.open(); fault != Reason::ok) return fault;
  fed.rule = rules[fed.buffer.mode()];
  fed.present_units = warp::ballot(warp::lane() < units_per_fed && fed.buffer.is_present(warp::lane()));
  fed.flawless_units = fed.usable_units(config) &
                       warp::ballot(warp::lane() < units_per_fed && fed.buffer.has_only_good_status(warp::lane()));
  fed.extents = extents;
  const Walk walk = find_channels(fed, extents);
  if (walk.fault != Reason::ok) return walk.fault;
  if (const Reason fault = check_frame(fed.buffer, config); fault != Reason::ok) return fault;
  if (config.checks_crc() && crc_of(fed.buffer) != fed.buffer.stated_crc()) return Reason::bad_crc;
  return config.makes_full_checks() ? check_fully(fed, walk) : Reason::ok;
}

}  // namespace stripunpack::gpu
