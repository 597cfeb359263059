#pragma once

#include <bitset>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "dataformats/channel_filter.hpp"
#include "dataformats/table.hpp"

namespace stripunpack {

/// Which lines of a dump concern the chosen channels. By default all do.
class LineFilter {
 public:
  LineFilter() = default;
  LineFilter(const ChannelFilter& filter, const CablingView& cabling);

  bool has_input(std::uint32_t input) const { return takes_all_ || inputs_[input]; }
  /// Whether any of these strips of a module is on a chosen channel.
  bool has_strips(std::uint32_t detid, std::uint32_t first, std::uint32_t count) const;
  /// For each row, going by the columns that say where it is. Throws a `ConfigError` if there are none.
  std::vector<bool> rows_of(const Table& table) const;

 private:
  bool takes_all_ = true;
  std::bitset<input_count> inputs_;
  std::bitset<fed_count> feds_;
  std::unordered_map<std::uint32_t, std::bitset<max_pairs_per_module>> pairs_;  ///< by detid
};

}  // namespace stripunpack
