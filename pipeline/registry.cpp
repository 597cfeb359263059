#include "pipeline/registry.hpp"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/log.hpp"

namespace stripunpack {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_prefix = "libstripunpack_";

std::vector<fs::path> listed_folders() {
  std::vector<fs::path> folders;
  const char* listed = std::getenv("STRIPUNPACK_PLUGIN_PATH");  // NOLINT(concurrency-mt-unsafe): we never set one
  std::istringstream list(listed == nullptr ? "" : listed);
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  return folders;
}

fs::path built_in_folder() {
  Dl_info core{};
  ::dladdr(reinterpret_cast<const void*>(&built_in_folder), &core);
  return fs::path(core.dli_fname).parent_path() / "stripunpack";
}

}  // namespace

std::vector<Parameter> ComponentType::parameters() const {
  std::vector<Parameter> all = Parameters(make().get()).all();
  for (Parameter& parameter : all) parameter.assign = nullptr;
  return all;
}

Registry::Registry() {
  std::vector<std::string> foreign;
  std::vector<fs::path> folders = listed_folders();
  folders.insert(folders.begin(), built_in_folder());
  for (const fs::path& folder : folders) {
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
      const fs::path& file = entry.path();
      const std::string stem = file.stem();
      if (!stem.starts_with(file_prefix) || file.extension() != ".so") continue;
      const auto [known, is_new] = unloaded_.emplace(stem.substr(file_prefix.size()), file);
      if (!is_new && !fs::equivalent(known->second, file)) {
        throw ConfigError(
            fmt::format("the plugin {} exists twice: {} and {}", known->first, known->second.string(), file.string()));
      }
      if (is_new && folder != folders.front()) foreign.push_back(known->first);
    }
    if (error) log::warn(fmt::format("cannot look for plugins in {}: {}", folder.string(), error.message()));
  }
  // Other people's plugins are loaded at once, so that a type of theirs is never silently hidden by one of ours.
  for (const std::string& name : foreign) load(name);
}

void Registry::add(Plugin plugin) {
  for (const Plugin& other : plugins_) {
    for (const ComponentType& type : plugin.types) {
      if (std::ranges::count(other.types, type.name, &ComponentType::name) == 0) continue;
      throw ConfigError(fmt::format("the plugins {} and {} both have a type '{}'", other.name, plugin.name, type.name));
    }
  }
  plugins_.push_back(std::move(plugin));
}

void Registry::load(const std::string& name) {
  const auto file = unloaded_.extract(name);
  if (file.empty()) return;
  const std::string path = file.mapped();
  void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* symbol = library == nullptr ? nullptr : ::dlsym(library, "stripunpack_plugin");
  if (symbol == nullptr) {
    throw ConfigError(
        fmt::format("cannot load the plugin {}: {}", name, ::dlerror()));  // NOLINT(concurrency-mt-unsafe)
  }
  const PluginEntry* entry = reinterpret_cast<const PluginEntry* (*)()>(symbol)();
  if (entry->interface_version != plugin_interface_version) {
    throw ConfigError(fmt::format("{} was built for plugin interface {}, and this program has {}; rebuild it", path,
                                  entry->interface_version, plugin_interface_version));
  }
  Plugin plugin{.name = name};
  entry->describe(plugin);
  add(std::move(plugin));
}

const ComponentType* Registry::find_loaded(std::string_view type) const {
  for (const Plugin& plugin : plugins_) {
    const auto found = std::ranges::find(plugin.types, type, &ComponentType::name);
    if (found != plugin.types.end()) return &*found;
  }
  return nullptr;
}

const ComponentType* Registry::find(std::string_view type) {
  load(std::string(type));
  if (find_loaded(type) == nullptr) plugins();
  return find_loaded(type);
}

const std::deque<Plugin>& Registry::plugins() {
  while (!unloaded_.empty()) load(std::string(unloaded_.begin()->first));
  return plugins_;
}

std::vector<std::string> Registry::type_names() {
  std::vector<std::string> names;
  for (const Plugin& plugin : plugins()) {
    for (const ComponentType& type : plugin.types) names.push_back(type.name);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace stripunpack
