#pragma once

#include "engine/section.hpp"

namespace stripunpack {

/// A pipeline as text. Nothing in it has been checked against what its components declare.
struct Config {
  static constexpr int format_version = 1;

  Section options{.name = "options"};
  Section source{.name = "source"};
  Section conditions{.name = "conditions"};  ///< has no type when the pipeline has none
  std::vector<Section> modules;
  std::string file;  ///< that it was read from, if any

  /// Makes the source replay `files`. One that replays already keeps its other settings.
  Config& replay(std::vector<std::string> files);
  /// Adds a module. The reference is valid until the next one is added.
  Section& add_module(std::string name, std::string type);
  /// The section with that name. Asking for `conditions` creates it. Throws a `ConfigError` if there is none.
  Section& section(std::string_view name);
};

}  // namespace stripunpack
