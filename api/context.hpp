#pragma once

#include "cuda_utils/device_scope.hpp"
#include "engine/engine.hpp"
#include "stripunpack/embed.hpp"

namespace stripunpack {

struct api::Context::State : Engine {
  using Engine::Engine;
};

}  // namespace stripunpack
