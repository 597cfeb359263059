#pragma once

#include <optional>

#include "engine/engine.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

/// Makes a GPU current, and afterwards the one that the host's thread had before. Without a GPU it does nothing.
class DeviceScope {
 public:
  explicit DeviceScope(std::optional<int> device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  std::optional<int> former_;
};

struct api::Context::State : Engine {
  using Engine::Engine;
};

}  // namespace stripunpack
