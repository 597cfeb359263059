#include "plugins/cluster/hybrid.hpp"

#include <fmt/core.h>

#include "support/errors.hpp"

namespace stripunpack::hybrid {

void refuse(const CablingView& cabling, std::uint32_t row) {
  throw ConfigError(fmt::format(
      "FED {} channel {} (detid {}) delivers hybrid data: all {} strips of an APV have {} ADC counts or more. They "
      "need hybrid suppression: give --hybrid (the key `hybrid: true`), or run config/heavy-ion.yaml. --hybrid=false "
      "clusters them as they are, which gives wrong clusters",
      cabling.fed(row), cabling.channel(row), cabling.detid[row], strips_per_apv, least_adc));
}

}  // namespace stripunpack::hybrid
