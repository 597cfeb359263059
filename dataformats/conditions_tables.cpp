#include "dataformats/conditions_tables.hpp"

#include <fmt/core.h>

#include <limits>

#include "dataformats/fed_layout.hpp"

namespace stripunpack {

void check_tables(const ConditionsTables& tables) {
  const std::size_t rows = tables.connections.size();
  if (rows == 0) throw FileError(tables.origin + ": there is no cabled channel");
  check_connections(tables.connections, tables.describe_row);

  const auto check_size = [&](const char* name, std::size_t size, std::size_t per_row) {
    if (size == 0 || size == rows * per_row) return;
    throw FileError(
        fmt::format("{}: {} has {} values, not {} for each of {} channels", tables.origin, name, size, per_row, rows));
  };
  check_size("noise", tables.noise.size(), strips_per_channel);
  check_size("gain", tables.gain.size(), apvs_per_channel);
  check_size("bad", tables.bad.size(), strips_per_channel);
  check_size("pedestal", tables.pedestals.size(), strips_per_channel);

  const auto refuse = [&](const char* name, std::size_t index, auto value, const char* rule) {
    throw FileError(fmt::format("{}: the {} of strip {} is {}; it must be {}",
                                tables.describe_row(index / strips_per_channel), name, index % strips_per_channel,
                                value, rule));
  };
  for (std::size_t i = 0; i < tables.noise.size(); ++i) {
    const bool usable = tables.noise[i] >= 0 && tables.noise[i] <= std::numeric_limits<float>::max();
    if (!usable) refuse("noise", i, tables.noise[i], "a finite number, and not negative");
  }
  for (std::size_t i = 0; i < tables.pedestals.size(); ++i) {
    const bool channel_has_none = tables.pedestals[i - (i % strips_per_channel)] == ConditionsTables::no_pedestal;
    if (channel_has_none ? tables.pedestals[i] != ConditionsTables::no_pedestal : tables.pedestals[i] > fed::adc_mask) {
      refuse("pedestal", i, tables.pedestals[i], "0..1023, or 65535 for all strips of a channel that has none");
    }
  }
}

}  // namespace stripunpack
