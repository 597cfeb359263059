#pragma once

#include <string>

#include "plugins/monitor/verdict.hpp"

namespace stripunpack::monitor {

/// A row for each failing, dead and hot module, by detid. `conditions import --bad` reads it.
std::string to_csv(const MonitorResult& result, const Verdict& verdict);

}  // namespace stripunpack::monitor
