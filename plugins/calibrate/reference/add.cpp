#include "plugins/calibrate/add.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "plugins/unpack/reference/channel.hpp"

namespace stripunpack::calibration {
namespace {

void add_deviations(const std::int16_t* values, std::uint32_t apv, SumsView& sums) {
  const std::uint32_t first = apv * strips_per_apv;
  std::array<std::int64_t, strips_per_apv> levels{};
  for (std::uint32_t i = 0; i < strips_per_apv; ++i) levels[i] = (quarters * values[i]) - sums.provisional[first + i];
  auto sorted = levels;
  std::ranges::sort(sorted);
  const std::int64_t middle = sorted[(strips_per_apv / 2) - 1] + sorted[strips_per_apv / 2];
  sums.middle_levels[apv] += middle;
  for (std::uint32_t i = 0; i < strips_per_apv; ++i)
    sums.deviations_squared[first + i] += ((2 * levels[i]) - middle) * ((2 * levels[i]) - middle);
}

void add_apv(const std::int16_t* values, std::uint32_t apv, SumsView sums, HeldView held) {
  const std::uint32_t first = apv * strips_per_apv;
  std::uint32_t& events = sums.events[apv];
  if (events == most_events) return;
  if (events == 0) {
    sums.middle_levels[apv] = 0;
    std::fill_n(&sums.values[first], strips_per_apv, 0);
    std::fill_n(&sums.deviations_squared[first], strips_per_apv, 0);
  }
  ++events;
  for (std::uint32_t i = 0; i < strips_per_apv; ++i) sums.values[first + i] += values[i];
  if (events > held_events) return add_deviations(values, apv, sums);

  std::copy_n(values, strips_per_apv, held.of(apv, events - 1));
  if (events < held_events) return;
  for (std::uint32_t i = 0; i < strips_per_apv; ++i)
    sums.provisional[first + i] = std::lround(static_cast<double>(sums.values[first + i]) / held_events * quarters);
  for (std::uint32_t event = 0; event < held_events; ++event) add_deviations(held.of(apv, event), apv, sums);
}

void add_fed(const reference::Buffer& buffer, std::uint32_t fed_id, const Addition& addition) {
  reference::Channel channel;
  for (std::uint32_t number = 0; number < channels_per_fed; ++number) {
    const std::uint32_t row = addition.locs.cabling.row_of_input[input_of(fed_id, number)];
    if (row == CablingView::no_row) continue;
    reference::read_channel(buffer, number, addition.reading, channel);
    if (channel.kind != ChannelKind::virgin_raw || channel.digis.empty()) continue;
    std::array<std::int16_t, strips_per_channel> values{};
    for (const auto [strip, adc] : channel.digis) values[slot_of(strip)] = adc;
    for (std::uint32_t apv = 0; apv < apvs_per_channel; ++apv)
      add_apv(&values[apv * strips_per_apv], (row * apvs_per_channel) + apv, addition.sums, addition.held);
  }
}

}  // namespace

void add_on_reference(const Addition& addition, const Stream& /*stream*/) {
  for (std::uint32_t event = 0; event < addition.raw.shape.events; ++event) {
    for (std::uint32_t fed_id = first_fed_id; is_strip_fed(fed_id); ++fed_id) {
      const Fragment fragment = addition.raw.fragment(event, fed_id);
      if (!fragment.is_present()) continue;
      const reference::Buffer buffer(addition.raw.buffer(fragment), addition.reading);
      if (buffer.verdict() == Reason::ok) add_fed(buffer, fed_id, addition);
    }
  }
}

}  // namespace stripunpack::calibration
