#include "plugins/cluster/cpu/tile_digis.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "plugins/cluster/hybrid.hpp"
#include "plugins/suppress/cpu/suppress_channel.hpp"

namespace stripunpack::cpu {
namespace {

constexpr auto rows_of_tile = [] {
  std::array<std::uint8_t, Tile::max_rows> rows{};
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}();

Shot measure_shot(std::span<const std::uint16_t> adcs) {
  std::array<std::uint16_t, strips_per_apv> ranked{};
  std::ranges::copy(adcs, ranked.begin());
  std::ranges::nth_element(ranked, &ranked[Shot::most_digis], std::greater());
  const auto [least, most] = std::ranges::minmax(std::span(ranked).first(Shot::most_digis));
  return {least, ranked[Shot::most_digis], most <= 255};
}

}  // namespace

void TileDigis::note_row(std::uint32_t row, ChannelKind kind, fed::Packing packing) {
  kinds[row] = kind;
  if (packing == fed::Packing::bits8) return;
  const WideRows own = WideRows::of(row, kind, packing);
  wide = {wide.all | own.all, wide.ten_bit | own.ten_bit};
}

void TileDigis::decode(const DigiSource& source, std::uint32_t event, const Tile& tile) {
  const ChannelLocsView& locs = source.locs;
  const std::uint32_t first = (event * locs.shape.rows) + tile.first_row;
  const std::span places(&locs.places[first], tile.rows);
  count = locs.digi_offsets[first + tile.rows] - locs.digi_offsets[first];
  wide = {};
  for (std::uint32_t row = 0; row < tile.rows; ++row) note_row(row, places[row].kind(), places[row].packing());
  const Range rows{tile.first_row, std::uint32_t{tile.first_row} + tile.rows};
  decode_channels(source, event, rows, rows_of_tile.data(), keys.data(), adcs.data());
}

void TileDigis::copy(const DigisView& digis, std::uint32_t event, const Tile& tile) {
  count = 0;
  wide = {};
  for (std::uint32_t row = 0; row < tile.rows; ++row) {
    note_row(row, digis.kind_of(event, tile.first_row + row), digis.packing_of(event, tile.first_row + row));
    const Range range = digis.of_row(event, tile.first_row + row);
    for (std::uint32_t i = range.begin; i < range.end; ++i, ++count) {
      keys[count] = (row * strips_per_channel) + (digis.strip[i] % strips_per_channel);
      adcs[count] = digis.adc[i];
    }
  }
}

void TileDigis::suppress(const Tile& tile, const Conditions& conditions, const SuppressConfig& config) {
  if (std::count(kinds.begin(), kinds.begin() + tile.rows, ChannelKind::zero_suppressed) == tile.rows) return;
  std::uint32_t to = 0;
  for (std::uint32_t from = 0; from < count;) {
    const std::uint32_t row = keys[from] / strips_per_channel;
    if (kinds[row] == ChannelKind::zero_suppressed) {
      keys[to] = keys[from];
      adcs[to++] = adcs[from++];
      continue;
    }
    const KeptStrips kept = suppress_channel({tile.first_row + row, kinds[row], &adcs[from]}, conditions, config);
    for (std::uint32_t i = 0; i < kept.count; ++i, ++to) {
      keys[to] = (row * strips_per_channel) + kept.strip[i];
      adcs[to] = kept.adc[i];
    }
    from += strips_per_channel;
  }
  count = to;
}

std::optional<std::uint32_t> TileDigis::find_hybrid_row() const {
  constexpr std::uint32_t last = strips_per_apv - 1;
  for (std::uint32_t i = 0; wide.ten_bit != 0 && i + last < count; ++i) {
    if (keys[i + last] == keys[i] + last && keys[i] % strips_per_apv == 0 && WideRows::has(wide.ten_bit, keys[i]) &&
        std::ranges::min(std::span(adcs).subspan(i, strips_per_apv)) >= hybrid::least_adc) {
      return keys[i] / strips_per_channel;
    }
  }
  return std::nullopt;
}

void TileDigis::saturate() {
  for (std::uint32_t i = 0; wide.all != 0 && i < count; ++i) {
    if (adcs[i] > 254 && WideRows::has(wide.all, keys[i])) adcs[i] = suppression::saturate(adcs[i]);
  }
}

void TileDigis::remove_shots() {
  const auto apv_of = [&](std::uint32_t i) { return keys[i] / strips_per_apv; };
  for (std::uint32_t first = 0; first + Shot::most_digis < count;) {
    if (apv_of(first) != apv_of(first + Shot::most_digis)) {
      ++first;
      continue;
    }
    std::uint32_t end = first + Shot::most_digis;
    while (end < count && apv_of(end) == apv_of(first)) ++end;
    const Shot shot = measure_shot(std::span(adcs).subspan(first, end - first));
    first = shot.is_left_alone() ? end : clean({first, end}, shot);
  }
}

std::uint32_t TileDigis::clean(Range apv, const Shot& shot) {
  std::uint32_t to = apv.begin;
  for (std::uint32_t from = apv.begin; from < apv.end; ++from) {
    if (shot.removes(adcs[from])) continue;
    keys[to] = keys[from];
    adcs[to++] = shot.cleaned(adcs[from]);
  }
  std::copy(&keys[apv.end], &keys[count], &keys[to]);
  std::copy(&adcs[apv.end], &adcs[count], &adcs[to]);
  count -= apv.end - to;
  return to;
}

}  // namespace stripunpack::cpu
