#include "plugins/pack/packing.hpp"

#include <limits>

namespace stripunpack {

PackedFeds pack(Backend backend, RawEvent& raw, Digis& digis, const Stream& stream) {
  static constexpr ByBackend<decltype(&cpu::pack)> functions{
      {reference::pack, cpu::pack, with_cuda ? gpu::pack : nullptr}};
  if (!digis.cabling()->host().in_module_order()) throw ConfigError("packing needs digis that follow a cabling");
  return functions.of(backend)(raw, digis, stream);
}

PackedFedsView::Shape packed_shape(const DigisView::Shape& digis) {
  constexpr std::uint64_t unit_without_digis =
      fed::full_debug::unit_bytes + (channels_per_unit * fed::zs_header_bytes) + fed::word_bytes;
  constexpr std::uint64_t fed_without_digis = fed::frame_bytes + (units_per_fed * unit_without_digis);
  // A digi takes most in a group of its own. A channel has room for one of those on every second strip, and one more
  // where its second APV begins.
  constexpr std::uint64_t lone_digi = fed::group_header_bytes + 2;
  const std::uint64_t most_alone = std::uint64_t{digis.events} * digis.rows * ((strips_per_channel / 2) + 2);
  const std::uint64_t bytes = (std::uint64_t{digis.events} * fed_count * fed_without_digis) +
                              (lone_digi * std::min<std::uint64_t>(digis.digis, most_alone));
  if (bytes > std::numeric_limits<std::uint32_t>::max())
    throw ConfigError("a batch could take more than 2^32 bytes when it is packed; lower events_per_launch");
  return {digis.events, static_cast<std::uint32_t>(bytes)};
}

}  // namespace stripunpack
