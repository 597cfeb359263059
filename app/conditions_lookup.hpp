#pragma once

#include <span>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

// These print a table of the `chosen` connections of `tables`, which must have passed `check_tables`.

/// A line for each channel, with its cabling and the medians of its calibrations.
void print_channels(const ConditionsTables& tables, std::span<const Connection> chosen);
/// A line for each strip.
void print_strips(const ConditionsTables& tables, std::span<const Connection> chosen);

}  // namespace stripunpack
