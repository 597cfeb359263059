#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "dataformats/channel_locs.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/raw_event.hpp"
#include "plugins/cluster/rules.hpp"
#include "plugins/unpack/cpu/decode.hpp"

namespace stripunpack::cpu {

/// The digis of one tile of one event, by key. They stay in the cache from decoding to clustering.
struct TileDigis {
  /// Vector loads and stores may reach past the last digi.
  static constexpr std::uint32_t capacity = (Tile::max_rows * strips_per_channel) + (2 * StagedDigis::slack);

  std::uint32_t count = 0;
  std::array<std::uint16_t, capacity> keys{};
  std::array<std::uint16_t, capacity> adcs{};
  std::array<ChannelKind, Tile::max_rows> kinds{};
  WideRows wide;

  void decode(const DigiSource& source, std::uint32_t event, const Tile& tile);
  void copy(const DigisView& digis, std::uint32_t event, const Tile& tile);

  /// Replaces the values of raw rows by what zero suppression keeps.
  void suppress(const Tile& tile, const Conditions& conditions, const SuppressConfig& config);
  /// The first row of the tile that has an APV with the mark of hybrid data.
  std::optional<std::uint32_t> find_hybrid_row() const;
  void remove_shots();
  void saturate();

 private:
  void note_row(std::uint32_t row, ChannelKind kind, fed::Packing packing);
  /// Returns where the next APV begins now.
  std::uint32_t clean(Range apv, const Shot& shot);
};

}  // namespace stripunpack::cpu
