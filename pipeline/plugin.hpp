#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cuda_utils/kernel_attributes.hpp"
#include "pipeline/component.hpp"

namespace stripunpack {

/// Raised whenever a plugin built before could no longer be loaded safely.
inline constexpr int plugin_interface_version = 1;

/// What `type:` can name in a configuration.
struct ComponentType {
  std::string name;
  std::string help;
  std::function<std::unique_ptr<Component>()> make;

  /// What the type declares, for `--help` and the like. They cannot be assigned.
  std::vector<Parameter> parameters() const;
};

/// What a plugin offers.
struct Plugin {
  std::string name;
  std::vector<ComponentType> types;
  /// Set by a plugin that has kernels. It is called only with a GPU.
  std::function<std::vector<KernelAttributes>()> kernels;

  template <class T>
  void add(std::string type, std::string help) {
    types.push_back({std::move(type), std::move(help), [] { return std::make_unique<T>(); }});
  }
};

/// What a plugin's one exported function returns. This layout never changes, so the version can always be read.
struct PluginEntry {
  int interface_version;
  void (*describe)(Plugin&);
};

}  // namespace stripunpack

/// Makes a shared library a plugin. `describe` is a function that fills in a `Plugin`.
#define STRIPUNPACK_PLUGIN(describe)                                                                  \
  extern "C" const ::stripunpack::PluginEntry* stripunpack_plugin() {                                 \
    static const ::stripunpack::PluginEntry entry{::stripunpack::plugin_interface_version, describe}; \
    return &entry;                                                                                    \
  }
