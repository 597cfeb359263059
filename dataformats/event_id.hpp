#pragma once

#include <cstdint>

namespace stripunpack {

struct EventId {
  std::uint64_t index = 0;  ///< the place in the input, from 0
  std::uint32_t run = 0;
  std::uint32_t lumi = 0;
  std::uint64_t event = 0;
};

}  // namespace stripunpack
