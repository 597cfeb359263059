#pragma once

#include "engine/parameters.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

inline std::vector<Setting> to_settings(const api::Settings& settings) {
  std::vector<Setting> all;
  for (const auto& [key, value] : settings) all.push_back({.key = key, .values = {value}, .origin = "settings"});
  return all;
}

/// Checks and stores `settings` as a pipeline does a section. `declare(parameters, config)` lists the keys.
template <class Config, class Declare>
Config read_settings(const char* name, const api::Settings& settings, Declare declare) {
  Config config;
  Parameters parameters;
  declare(parameters, config);
  parameters.apply({.name = name, .origin = "settings", .settings = to_settings(settings)});
  return config;
}

}  // namespace stripunpack
