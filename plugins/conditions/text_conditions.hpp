#pragma once

#include <string>

#include "dataformats/conditions_tables.hpp"

namespace stripunpack {

/// Reads lines of `fed channel detid pair`. Further columns are ignored; a heading may give another order.
ConditionsTables read_cabling_table(const std::string& path);

/// Reads lines of `fed channel p0,p1,...,p255` over the pedestals in `tables`. Channels without cabling are passed
/// over.
void read_pedestal_table(const std::string& path, ConditionsTables& tables);

}  // namespace stripunpack
