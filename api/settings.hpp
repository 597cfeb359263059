#pragma once

#include "engine/parameters.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

inline std::vector<Setting> to_settings(const api::Settings& settings) {
  std::vector<Setting> all;
  for (const auto& [key, value] : settings) all.push_back({.key = key, .values = {value}, .origin = "settings"});
  return all;
}

}  // namespace stripunpack
