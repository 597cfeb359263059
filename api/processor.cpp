#include <condition_variable>
#include <map>
#include <mutex>
#include <utility>

#include "api/conditions.hpp"
#include "api/staged_input.hpp"

namespace stripunpack::api {

/// A call belongs to the caller's thread until it is watched, and then to the watcher's:
///
///     queue ─▶ (the stream reaches the mark) ⇄ fetch a step further ─▶ finish
///
/// A call that has failed waits for its mark too, so that nothing is freed, or handed back, that the GPU still reads.
class Processor::State {
 public:
  State(std::shared_ptr<Context::State> context, const Steps& steps) : context_(std::move(context)), chain_(steps) {}

  ~State() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return !is_busy_; });
  }

  void acquire(HostEvents events, const Request& request, std::shared_ptr<const Conditions::State> conditions,
               Callback done) {
    if (!begin()) {
      done(std::make_exception_ptr(ConfigError("a processor takes one call at a time; wait for its callback")));
      return;
    }
    call_ = {.done = std::move(done), .conditions = std::move(conditions), .is_fetching = request.copy_to_host};
    bool is_watched = false;
    {
      const DeviceScope scope(context_->device);
      attempt([&] { queue(events, request); });
      is_watched = call_.lane && context_->watcher && watch();
    }
    if (!is_watched) finish();
  }

  Result produce() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (!result_) throw ConfigError("there is nothing to produce; each result is taken once, after acquire");
    return Result(std::exchange(result_, nullptr));
  }

 private:
  struct Call {
    Callback done;
    std::shared_ptr<const Conditions::State> conditions;
    bool is_fetching = false;
    std::shared_ptr<HostLane> lane;
    std::optional<StagedInput> input;
    std::shared_ptr<Products> products;
    bool has_failed = false;
  };

  bool begin() {
    const std::scoped_lock lock(mutex_);
    if (std::exchange(is_busy_, true)) return false;
    failure_ = nullptr;
    result_ = nullptr;
    return true;
  }

  /// Keeps the call's first failure.
  template <class Step>
  bool attempt(Step step) noexcept {
    try {
      step();
      return true;
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (!std::exchange(call_.has_failed, true)) failure_ = std::current_exception();
      result_ = nullptr;
      return false;
    }
  }

  void queue(HostEvents events, const Request& request) {
    std::shared_ptr<HostLane>& lane = lanes_[request.stream];
    if (!lane) lane = std::make_shared<HostLane>(*context_, chain_, request.stream);
    call_.lane = lane;
    const Stream& stream = lane->stream();
    if (call_.conditions && call_.conditions->stream.pool(Place::host) != stream.pool(Place::host)) {
      throw ConfigError("the conditions belong to another context than the processor");
    }
    const stripunpack::Conditions* conditions = call_.conditions ? &call_.conditions->conditions : nullptr;
    const auto cabling = conditions != nullptr ? conditions->cabling() : context_->fed_order();

    call_.products = std::make_shared<Products>(stream, events.size());
    Products& products = *call_.products;
    products.owner = lane;
    call_.input.emplace(events, cabling->host(), request.pinned, *lane);
    lane->run(call_.input->raw(), cabling, conditions, products);
    products.is_on_device = stream.has_gpu();
    products.is_on_host = !stream.has_gpu();
    if (call_.is_fetching) {
      products.for_each_product([&](auto& product) { product.start_fetch(lane->for_held_memory()); });
    }
    const std::scoped_lock lock(mutex_);
    result_ = call_.products;
  }

  /// If this succeeds, the call is the watcher's.
  bool watch() {
    return attempt([&] {
      context_->watcher->watch(call_.lane->mark(), [this](const std::exception_ptr& error) { resume(error); });
    });
  }

  void resume(const std::exception_ptr& error) {
    attempt([&] {
      if (error) std::rethrow_exception(error);
      if (call_.conditions) call_.lane->check(call_.conditions->conditions);
    });
    if (call_.is_fetching && !call_.has_failed && !fetch_further() && watch()) return;
    finish();
  }

  /// Whether all has arrived.
  bool fetch_further() {
    bool has_arrived = true;
    const bool is_queued = attempt([&] {
      call_.products->for_each_product([&](auto& product) {
        product.continue_fetch(call_.lane->for_held_memory());
        has_arrived = has_arrived && product.is_on_host();
      });
    });
    return call_.products->is_on_host = is_queued && has_arrived;
  }

  /// The host may destroy the processor, its buffers and its stream as soon as it is told, so all is let go first.
  void finish() {
    const Callback done = std::move(call_.done);
    call_ = {};
    std::exception_ptr failure;
    {
      const std::scoped_lock lock(mutex_);
      failure = failure_;
      is_busy_ = false;
      finished_.notify_all();
    }
    done(failure);
  }

  std::shared_ptr<Context::State> context_;
  Chain chain_;
  std::map<std::optional<CudaStream>, std::shared_ptr<HostLane>> lanes_;
  Call call_;

  std::mutex mutex_;  ///< for the rest
  std::condition_variable finished_;
  bool is_busy_ = false;
  std::exception_ptr failure_;
  std::shared_ptr<Products> result_;
};

Processor::Processor(const Context& context, const Steps& steps)
    : state_(std::make_unique<State>(context.state_, steps)) {}

Processor::~Processor() = default;
Processor::Processor(Processor&& other) noexcept = default;
Processor& Processor::operator=(Processor&& other) noexcept = default;

void Processor::acquire(std::span<const Fed> event, const Request& request, Callback done) {
  acquire(HostEvents(&event, 1), request, std::move(done));
}

void Processor::acquire(HostEvents events, const Request& request, Callback done) {
  state_->acquire(events, request, request.conditions ? request.conditions->state_ : nullptr, std::move(done));
}

Result Processor::produce() { return state_->produce(); }

}  // namespace stripunpack::api
