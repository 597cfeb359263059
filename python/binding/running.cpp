#include "python/binding/running.hpp"

#include <pthread.h>

#include <set>

#include "api/result.hpp"

namespace stripunpack::python {
namespace {

/// The pipeline waits for a reader who is this many deliveries behind.
constexpr std::size_t most_waiting = 4;

/// The jobs of this process. A child of `fork` begins with none.
struct Jobs {
  std::mutex mutex;
  std::set<Running*> all;
};
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): without memory for this, the import may as well end
Jobs* jobs = (::pthread_atfork(nullptr, nullptr, [] { jobs = new Jobs; }), new Jobs);

}  // namespace

Running::Running(Config config, const Wanted& wanted, const std::optional<api::Conditions>& conditions) {
  if (wanted.place == Place::device) device_ = Options::read(config.options).device;
  // An event's arrays are then whole columns, with offsets from 0.
  if (wanted.module) config.options.set("events_per_launch", "1");
  if (wanted.batches && !device_) tables_.add_module(config, registry_);
  if (conditions) add_conditions(config, registry_, *conditions);
  thread_ = std::thread([this, wanted, config = std::move(config)] {
    Summary summary = run_job(config, registry_, [&](Pipeline& pipeline) { return run(pipeline, config, wanted); });
    const std::scoped_lock lock(mutex_);
    summary_ = std::move(summary);
    changed_.notify_all();
  });
  const std::scoped_lock lock(jobs->mutex);
  jobs->all.insert(this);
}

Running::~Running() {
  stop();
  const std::scoped_lock lock(jobs->mutex);
  jobs->all.erase(this);
}

Summary Running::run(Pipeline& pipeline, const Config& config, const Wanted& wanted) {
  Caller caller{.tick = [this](std::uint64_t /*events*/) { deliver(std::nullopt); }};
  if (!wanted.module && !wanted.batches) return pipeline.run(caller);
  if (wanted.batches) pipeline.prefer_large_batches();
  std::vector<ProductEntry> products;
  if (wanted.module) {
    products = pipeline.select(*wanted.module, wanted.place);
  } else if (device_) {
    for (const Section& module : config.modules)
      std::ranges::copy(pipeline.select(module.name, wanted.place), std::back_inserter(products));
  }
  caller.take = [&](const Batch& batch) {
    Delivery delivery{batch.events, batch.conditions};
    if (products.empty()) {
      delivery.tables = tables_.take(batch);
    } else {
      delivery.result.emplace(std::make_shared<api::Result::State>(batch, products, wanted.place));
    }
    deliver(std::move(delivery));
  };
  return pipeline.run(caller);
}

void Running::deliver(std::optional<Delivery> delivery) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_stopped_ || !delivery || waiting_.size() < most_waiting; });
  if (is_stopped_) throw std::runtime_error("stopped");
  if (!delivery) return;
  waiting_.push_back(std::move(*delivery));
  changed_.notify_all();
}

bool Running::wait_for(std::chrono::milliseconds time) {
  std::unique_lock lock(mutex_);
  return changed_.wait_for(lock, time, [&] { return !waiting_.empty() || summary_; });
}

std::optional<Delivery> Running::take() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty()) return std::nullopt;
  Delivery delivery = std::move(waiting_.front());
  waiting_.pop_front();
  changed_.notify_all();
  return delivery;
}

void Running::stop() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopped_ = true;
    changed_.notify_all();
  }
  std::call_once(joined_, [this] { thread_.join(); });
}

void Running::stop_all() {
  const std::scoped_lock lock(jobs->mutex);
  for (Running* job : jobs->all) job->stop();
}

}  // namespace stripunpack::python
