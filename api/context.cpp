#include "api/context.hpp"

#include "api/settings.hpp"

namespace stripunpack {

api::Context::Context(const ContextOptions& options) {
  std::optional<Backend> asked;
  stripunpack::Parameters parameters;
  parameters.backend(asked);
  parameters.apply({.name = "options", .settings = to_settings({{"backend", options.backend}})});
  if (options.device < 0) throw ConfigError("the number of a GPU cannot be negative");
  // One thread fetches for all calls, and has no time to widen offsets.
  stripunpack::ContextOptions own{.device = options.device, .narrows_offsets = false};
  own.host_pool.limit = options.host_bytes.value_or(own.host_pool.limit);
  own.device_pool.limit = options.device_bytes.value_or(own.device_pool.limit);
  const DeviceScope scope(place_of(asked.value_or(Backend::cuda)) == Place::device ? own.device : std::nullopt);
  state_ = std::make_shared<State>(asked, own);
}

std::string_view api::Context::backend() const { return name_of(state_->backend()); }

}  // namespace stripunpack
