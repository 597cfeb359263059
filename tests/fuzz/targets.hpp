#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include "tests/fuzz/input.hpp"

/// Each target takes any bytes, and returns how much it has got out of them: digis and clusters, FEDs, or rows. It
/// throws only if it has found a fault. Each file says how it divides its input.
namespace stripunpack::fuzz {

std::size_t decode_fed(Input input);
std::size_t read_frd(Input input);
std::size_t read_streamer(Input input);
std::size_t read_toy(Input input);
std::size_t read_conditions(Input input);
std::size_t read_payload(Input input);

struct Target {
  std::string_view name;  ///< also that of its folder in the corpus
  std::size_t (*run)(Input);
};

inline constexpr std::array targets{Target{"fed", decode_fed},
                                    Target{"frd", read_frd},
                                    Target{"streamer", read_streamer},
                                    Target{"toy", read_toy},
                                    Target{"conditions", read_conditions},
                                    Target{"payload", read_payload}};

}  // namespace stripunpack::fuzz
