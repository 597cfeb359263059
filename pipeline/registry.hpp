#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "engine/plugin.hpp"

namespace stripunpack {

/// Finds component types in plugins, and loads those when they are first needed.
///
/// The plugin NAME is the file `libstripunpack_NAME.so`, in a folder of `STRIPUNPACK_PLUGIN_PATH` or in `stripunpack/`
/// beside the core library. Plugins are never unloaded, because products may outlive the registry.
class Registry {
 public:
  Registry();

  /// Adds a plugin that is part of the program. Throws a `ConfigError` if one of its types exists already.
  void add(Plugin plugin);
  /// Tries the plugin that has the type's name first, and then all. Null if none has the type.
  const ComponentType* find(std::string_view type);
  /// Loads all plugins.
  const std::deque<Plugin>& plugins();
  std::vector<std::string> type_names();

 private:
  const ComponentType* find_loaded(std::string_view type) const;
  void load(const std::string& name);

  std::map<std::string, std::filesystem::path, std::less<>> unloaded_;
  std::deque<Plugin> plugins_;
};

}  // namespace stripunpack
