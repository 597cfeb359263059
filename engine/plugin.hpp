#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "cuda_utils/kernel_attributes.hpp"
#include "engine/component.hpp"
#include "engine/plugin_entry.hpp"

namespace stripunpack {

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

}  // namespace stripunpack
