#include "python/binding/running.hpp"

#include "api/products.hpp"

namespace stripunpack::python {
namespace {

constexpr const char* tap_name = "Python";
/// The pipeline waits for a reader who is this many events behind.
constexpr std::size_t most_waiting = 4;

Summary run_and_hide_tap(Pipeline& pipeline) {
  Summary summary = pipeline.run();
  std::erase_if(summary.reports, [](const Report& report) { return report.name == tap_name; });
  return summary;
}

}  // namespace

class Running::Tap final : public Writer {
 public:
  explicit Tap(Running& running) : running_(running) {}

  void start(Job& job) override {
    if (running_.place_ == Place::device && !job.context().has_gpu())
      throw DeviceError("on_gpu needs the cuda back end");
    if (running_.wanted_) input_.emplace(job, "module", *running_.wanted_, running_.place_);
  }

  void write(Batch& batch) override {
    std::optional<Delivery> delivery;
    if (input_) delivery = {to_api(batch.events.front()), input_->read(batch)};
    running_.deliver(std::move(delivery));
  }

 private:
  Running& running_;
  std::optional<ResultInput> input_;
};

Running::Running(Config config, std::optional<std::string> wanted, Place place)
    : wanted_(std::move(wanted)), place_(place) {
  if (place == Place::device) device_ = Options::read(config.options).device;
  thread_ = std::thread([this, config = tapped(std::move(config))] {
    Summary summary = run_job(config, registry_, run_and_hide_tap);
    const std::scoped_lock lock(mutex_);
    summary_ = std::move(summary);
    changed_.notify_all();
  });
}

Running::~Running() { stop(); }

Config Running::tapped(Config config) {
  registry_.add({.name = tap_name, .types = {{tap_name, "", [this] { return std::make_unique<Tap>(*this); }}}});
  config.add_module(tap_name, tap_name).origin = "the call";
  // An event's arrays are then whole columns, with offsets from 0.
  if (wanted_) config.options.set("events_per_launch", "1");
  return config;
}

void Running::deliver(std::optional<Delivery> delivery) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_stopped_ || waiting_.size() < most_waiting; });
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
  if (thread_.joinable()) thread_.join();
}

}  // namespace stripunpack::python
