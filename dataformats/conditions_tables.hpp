#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "dataformats/cabling.hpp"

namespace stripunpack {

/// Conditions as files have them: a row for each cabled channel, in any order. A quantity that is not known is empty.
struct ConditionsTables {
  /// Stands for each strip of a channel that has no pedestals, when others have.
  static constexpr std::uint16_t no_pedestal = 0xFFFF;

  std::vector<Connection> connections;
  std::vector<float> noise;              ///< 256 a row, in ADC counts
  std::vector<float> gain;               ///< 2 a row; 1 if not known
  std::vector<std::uint8_t> bad;         ///< 256 a row; not 0 for a bad strip
  std::vector<std::uint16_t> pedestals;  ///< 256 a row
  std::vector<std::uint32_t> bad_modules;

  /// Where the tables come from, and where each row does, for messages.
  std::string origin = "conditions";
  DescribeRow describe_row = [](std::size_t row) { return "conditions: row " + std::to_string(row); };
};

/// An APV with any other gain counts as bad.
inline bool is_usable_gain(float gain) { return gain > 0 && std::isfinite(gain); }

/// Throws a `FileError` that names the row, if the tables are not sound.
void check_tables(const ConditionsTables& tables);

/// Throws a `FileError` if nobody can have meant these conditions: most live strips have no noise, or the median gain
/// is far from 1. The tables must have the right sizes.
///
/// Call it on whole conditions as they come from a user. A region that is cut from them may well be dead.
void check_plausible(const ConditionsTables& tables);

/// Throws a `FileError` that begins with `what`, if there are gains and their median is far from 1.
void check_median_gain(std::vector<float> gains, const std::string& what);

}  // namespace stripunpack
