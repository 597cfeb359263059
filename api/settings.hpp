#pragma once

#include "include/stripunpack/embed.hpp"
#include "pipeline/parameters.hpp"

namespace stripunpack {

/// Checks and stores `settings` as a pipeline does a section. `declare(parameters, config)` lists the keys.
template <class Config, class Declare>
Config read_settings(const char* name, const api::Settings& settings, Declare declare) {
  Section section{.name = name, .origin = "settings"};
  for (const auto& [key, value] : settings) section.set({.key = key, .values = {value}, .origin = section.origin});
  Config config;
  Parameters parameters;
  declare(parameters, config);
  parameters.apply(section);
  return config;
}

}  // namespace stripunpack
