#include "engine/engine.hpp"

#include <fmt/core.h>

namespace stripunpack {

Engine::Engine(std::optional<Backend> asked, ContextOptions options) : backend_(asked.value_or(Backend::cuda)) {
  if (place_of(backend_) == Place::device) {
    try {
      context_ = Context(options);
      watcher_.reset(new StreamWatcher);
      if (!asked) choice_ = fmt::format("GPU {} ({}) is usable", *options.device, context_.device_name());
      return;
    } catch (const DeviceError& error) {
      if (asked) throw;
      backend_ = Backend::cpu;
      choice_ = error.what();
    }
  }
  options.device.reset();
  context_ = Context(options);
}

std::shared_ptr<const Cabling> Engine::fed_order() {
  const std::scoped_lock lock(mutex_);
  if (!fed_order_) fed_order_ = Cabling::in_fed_order(context_.make_stream());
  return fed_order_;
}

}  // namespace stripunpack
