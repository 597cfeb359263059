#include <condition_variable>
#include <map>
#include <mutex>

#include "api/conditions.hpp"
#include "api/context.hpp"
#include "api/result.hpp"
#include "api/settings.hpp"
#include "api/staging.hpp"
#include "engine/chains.hpp"
#include "engine/executor.hpp"
#include "plugins/approximate/module.hpp"
#include "plugins/cluster/module.hpp"
#include "plugins/pack/module.hpp"
#include "plugins/suppress/module.hpp"
#include "plugins/unpack/module.hpp"

namespace stripunpack::api {
namespace {

/// Stands where a pipeline has its source.
struct CallerInput final : Component {
  static constexpr Token<RawEvent> raw{0};
  void start(Job& job) override { job.produces<RawEvent>(); }
};

std::vector<Member> make_members(const Steps& steps) {
  Plugin known;
  for (const auto describe :
       {describe_unpack, describe_suppress, describe_cluster, describe_approximate, describe_pack})
    describe(known);
  const auto step = [](const std::optional<Settings>& given) {
    return given ? ChainSteps::Step(to_settings(*given)) : std::nullopt;
  };
  std::vector<Member> members;
  members.emplace_back(Section{"conditions"}, std::make_unique<ConditionsStore>());
  members.emplace_back(Section{"source"}, std::make_unique<CallerInput>());
  for (const Section& section : build_chain({step(steps.unpack), step(steps.suppress), step(steps.cluster),
                                             step(steps.approximate), step(steps.rebuild), step(steps.pack)},
                                            "settings")) {
    members.emplace_back(section, std::ranges::find(known.types, section.type, &ComponentType::name)->make());
  }
  return members;
}

/// Our stream or the host's, for as long as the processor or one of its results uses it.
struct StreamLease {
  StreamLease(const stripunpack::Context& context, std::optional<CudaStream> borrowed)
      : stream(context.make_stream(borrowed)) {}
  StreamLease(const StreamLease&) = delete;
  ~StreamLease() { stream.timeline()->give_back(); }

  Stream stream;
};

}  // namespace

/// An executor for each stream that the host has named, of which one at a time has a call.
class Processor::State {
 public:
  State(std::shared_ptr<Context::State> engine, const Steps& steps)
      : engine_(std::move(engine)),
        sequence_(make_members(steps), {.engine = *engine_, .is_embedded = true}),
        held_memory_(engine_->context().for_held_memory()),
        staging_(held_memory_) {
    for (const ProductEntry& product : sequence_.state.products) {
      if (product.description == nullptr) continue;
      products_.push_back(product);
      all_fetched_.insert(product.index);
    }
  }

  ~State() {
    std::unique_lock lock(mutex_);
    finished_.wait(lock, [&] { return !is_busy_; });
  }

  std::span<std::uint8_t> slot(std::size_t bytes, std::size_t events) {
    const DeviceScope scope(engine_->context().device());
    return staging_.slot(bytes, events);
  }

  /// If it `blocks`, `done` is called before it returns.
  void acquire(HostEvents events, const Request& request, const std::shared_ptr<const Conditions::State>& conditions,
               Callback done, bool blocks) {
    if (std::unique_lock lock(mutex_); std::exchange(is_busy_, true)) {
      lock.unlock();
      return done(std::make_exception_ptr(ConfigError("a processor takes one call at a time; wait for its callback")));
    }
    publish(nullptr, nullptr);  // the last result goes first, so that this call can use its memory
    const DeviceScope scope(engine_->context().device());
    Worker* worker = nullptr;
    try {
      worker = &workers_.try_emplace(request.stream, sequence_, request.stream).first->second;
    } catch (...) {
      return finish(std::current_exception(), done);
    }
    Executor& executor = worker->executor;
    executor.begin([&](Batch& batch) { load(batch, events, request.pinned, conditions); },
                   request.copy_to_host ? all_fetched_ : sequence_.state.host_products);
    std::shared_ptr<Result::State> result;
    executor.attempt([&] {
      if (executor.failure()) return;
      result = std::make_shared<Result::State>(executor.batch(), products_, place_of(engine_->backend()));
      result->owner = worker->lease;
      result->device = engine_->context().device();
      if (!request.copy_to_host) result->start_count(held_memory_);
    });
    publish(executor.failure(), result);
    if (blocks) executor.complete();
    // The host may destroy the processor, its buffers and its stream as soon as it is told, so all is let go first.
    executor.complete([this, &executor, result = std::move(result), is_fetched = request.copy_to_host,
                       done = std::move(done)]() mutable {
      if (result && !executor.failure()) {
        result->is_finished = true;
        if (is_fetched) result->is_on_host = true;
      }
      result.reset();
      executor.batch().clear();
      finish(executor.failure(), done);
    });
  }

  Result produce() {
    const std::scoped_lock lock(mutex_);
    if (failure_) std::rethrow_exception(failure_);
    if (!result_) throw ConfigError("there is nothing to produce; each result is taken once, after acquire");
    return Result(std::exchange(result_, nullptr));
  }

 private:
  struct Worker {
    Worker(const Sequence& sequence, std::optional<CudaStream> borrowed)
        : lease(std::make_shared<StreamLease>(sequence.state.engine.context(), borrowed)),
          executor(sequence, lease->stream, sequence.state.engine.watcher()) {}

    std::shared_ptr<StreamLease> lease;
    Executor executor;
  };

  void load(Batch& batch, HostEvents events, bool pinned, const std::shared_ptr<const Conditions::State>& conditions) {
    if (conditions && conditions->stream.pool(Place::host) != batch.stream().pool(Place::host)) {
      throw ConfigError("the conditions belong to another context than the processor");
    }
    if (conditions) batch.conditions = {conditions, &conditions->conditions};
    const auto cabling = conditions ? conditions->conditions.cabling() : engine_->fed_order();
    batch.put(CallerInput::raw, staging_(events, cabling->host(), pinned, batch.stream()));
    batch.events.resize(events.size());
  }

  void publish(const std::exception_ptr& failure, std::shared_ptr<Result::State> result) {
    const std::scoped_lock lock(mutex_);
    failure_ = failure;
    result_ = std::move(result);
  }

  void finish(std::exception_ptr failure, const Callback& done) {
    if (failure) publish(failure, nullptr);
    {
      const std::scoped_lock lock(mutex_);
      is_busy_ = false;
      finished_.notify_all();
    }
    done(std::move(failure));
  }

  std::shared_ptr<Context::State> engine_;
  Sequence sequence_;
  Stream held_memory_;
  Staging staging_;
  std::vector<ProductEntry> products_;
  std::set<std::size_t> all_fetched_;
  std::map<std::optional<CudaStream>, Worker> workers_;

  std::mutex mutex_;  ///< for the rest
  std::condition_variable finished_;
  bool is_busy_ = false;
  std::exception_ptr failure_;
  std::shared_ptr<Result::State> result_;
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
  state_->acquire(events, request, request.conditions ? request.conditions->state_ : nullptr, std::move(done), false);
}

Result Processor::process(std::span<const Fed> event, const Request& request) {
  return process(HostEvents(&event, 1), request);
}

Result Processor::process(HostEvents events, const Request& request) {
  std::exception_ptr failure;
  state_->acquire(
      events, request, request.conditions ? request.conditions->state_ : nullptr,
      [&](std::exception_ptr thrown) { failure = std::move(thrown); }, true);
  if (failure) std::rethrow_exception(failure);
  return produce();
}

std::span<std::uint8_t> Processor::slot(std::size_t bytes, std::size_t events) { return state_->slot(bytes, events); }

Result Processor::produce() { return state_->produce(); }

}  // namespace stripunpack::api
