#include "api/context.hpp"

#include "api/cuda/host_streams.hpp"
#include "pipeline/options.hpp"

namespace stripunpack {
namespace {

std::shared_ptr<api::Context::State> open(Backend backend, const api::ContextOptions& given) {
  ContextOptions options;
  if (backend == Backend::cuda) options.device = given.device;
  options.host_pool.limit = given.host_bytes.value_or(options.host_pool.limit);
  options.device_pool.limit = given.device_bytes.value_or(options.device_pool.limit);
  const DeviceScope scope(options.device);
  return std::make_shared<api::Context::State>(backend, options);
}

}  // namespace

DeviceScope::DeviceScope([[maybe_unused]] std::optional<int> device) {
  if constexpr (with_cuda) {
    if (device) former_ = gpu::exchange_device(*device);
  }
}

DeviceScope::~DeviceScope() {
  if constexpr (with_cuda) {
    if (former_) gpu::exchange_device(*former_);
  }
}

api::Context::State::State(Backend given, const stripunpack::ContextOptions& options)
    : backend(given), device(options.device), context(options) {
  if (device) watcher.emplace();
}

std::shared_ptr<const Cabling> api::Context::State::fed_order() {
  const std::scoped_lock lock(mutex_);
  if (!fed_order_) fed_order_ = Cabling::in_fed_order(context.make_stream());
  return fed_order_;
}

api::Context::Context(const ContextOptions& options) {
  Section section{.name = "options", .origin = "the context"};
  section.set({.key = "backend", .values = {options.backend}, .origin = section.origin});
  section.set({.key = "device", .values = {std::to_string(options.device)}, .origin = section.origin});
  const std::optional<Backend> asked = Options::read(section).backend;
  try {
    state_ = open(asked.value_or(Backend::cuda), options);
  } catch (const DeviceError&) {
    if (asked) throw;
    state_ = open(Backend::cpu, options);
  }
}

std::string_view api::Context::backend() const { return name_of(state_->backend); }

}  // namespace stripunpack
