// The executor and the watcher over a fake device, so that they also run under ThreadSanitizer.

#include "engine/executor.hpp"

#include <future>

#include "tests/helpers/backends.hpp"

namespace stripunpack::testing {
namespace {

/// Runs what is queued when the test says so.
class FakeQueue final : public Timeline {
 public:
  void add(std::function<void()> work) {
    const std::scoped_lock lock(mutex_);
    queued_.push_back(std::move(work));
  }

  void run() {
    const std::scoped_lock lock(mutex_);
    for (const auto& work : std::exchange(queued_, {})) work();
  }

  std::atomic<bool> has_failed = false;

 private:
  bool query() override {
    if (has_failed) throw DeviceError("the fake device has failed");
    const std::scoped_lock lock(mutex_);
    return queued_.empty();
  }

  std::mutex mutex_;
  std::vector<std::function<void()>> queued_;
};

void queue(const Stream& stream, std::function<void()> work) {
  dynamic_cast<FakeQueue&>(*stream.timeline()).add(std::move(work));
}

/// It is made on the device, and comes to the host in two steps, as clusters do.
struct Number {
  static constexpr const char* name = "Number";

  std::shared_ptr<std::uint64_t> on_device = std::make_shared<std::uint64_t>();
  std::shared_ptr<std::uint64_t> on_host = std::make_shared<std::uint64_t>();
  int steps = 0;

  bool is_on_host() const { return steps == 3; }
  void start_fetch(Push& /*push*/, std::size_t /*room*/) { steps = std::max(steps, 1); }
  std::size_t continue_fetch(const Stream& stream) {
    if (steps == 1) queue(stream, [from = on_device, to = on_host] { *to = *from; });
    if (steps != 0) ++steps;
    return 0;
  }
};

/// Squares the event's number on the device. It fails for the number 13, after it has queued that.
struct Square final : Module {
  void start(Job& job) override { number = job.produces<Number>(); }
  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) {
      const Number made;
      queue(batch.stream(), [to = made.on_device, &event = batch.events[0].event] { *to = event * event; });
      batch.put(number, made);
      if (batch.events[0].event == 13) throw ConfigError("unlucky");
    }};
  }
  Token<Number> number;
};

/// Needs that square on the host, and makes it the event's index.
struct Note final : Module {
  void start(Job& job) override { number = job.consumes<Number>("", "square", Place::host); }
  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) { batch.events[0].index = *batch.get(number).on_host; }};
  }
  Token<Number> number;
};

class Executors : public ::testing::Test {
 protected:
  static std::vector<Member> make_members() {
    std::vector<Member> members;
    members.emplace_back(Section{"square"}, std::make_unique<Square>());
    members.emplace_back(Section{"note"}, std::make_unique<Note>());
    return members;
  }

  Executor make_executor(const std::shared_ptr<FakeQueue>& queue) {
    const auto pool = engine.context().make_stream().pool(Place::host);
    return {sequence, Stream(queue, pool, pool), &watcher};
  }

  std::future<void> start(Executor& executor, std::uint64_t event) const {
    const auto done = std::make_shared<std::promise<void>>();
    auto outcome = done->get_future();
    executor.batch().clear();
    executor.begin([&](Batch& batch) { batch.events = {{.event = event}}; }, sequence.state.host_products);
    executor.complete([done] { done->set_value(); });
    return outcome;
  }

  Engine engine{Backend::cpu, {}};
  Sequence sequence{make_members(), {.engine = engine}};
  StreamWatcher watcher;
};

TEST_F(Executors, AModuleMayOnlyProduce) {
  struct Late final : Module {
    void start(Job& /*job*/) override {}
    ModuleInstance make_instance(const Stream& /*stream*/) override {
      return {.produce = [](Batch& batch) { batch.events[0].index = 7; }};
    }
  };
  std::vector<Member> members;
  members.emplace_back(Section{"late"}, std::make_unique<Late>());
  const Sequence late{std::move(members), {.engine = engine}};
  Executor executor(late, engine.context().make_stream(), nullptr);
  executor.begin([](Batch& batch) { batch.events.resize(1); }, late.state.host_products);
  executor.complete();
  EXPECT_EQ(executor.batch().events[0].index, 7U);
}

TEST_F(Executors, ManyShareAWatcherAndAFailureSparesTheOthers) {
  std::array<std::shared_ptr<FakeQueue>, 4> queues;
  std::ranges::generate(queues, [] { return std::make_shared<FakeQueue>(); });
  const std::jthread device([&](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::yield()) {
      for (const auto& queue : queues) queue->run();
    }
  });
  std::vector<std::jthread> callers;
  callers.reserve(queues.size());
  for (const auto& queue : queues) {
    callers.emplace_back([&] {
      Executor executor = make_executor(queue);
      for (std::uint64_t event = 1; event < 40; ++event) {
        start(executor, event).get();
        EXPECT_EQ(executor.failure() != nullptr, event == 13);
        EXPECT_EQ(executor.batch().events[0].index, event == 13 ? 0 : event * event);
      }
    });
  }
}

TEST_F(Executors, AFailedBatchIsDoneOnlyWhenItsQueuedWorkIs) {
  const auto queue = std::make_shared<FakeQueue>();
  Executor executor = make_executor(queue);
  std::future<void> outcome = start(executor, 13);
  EXPECT_EQ(outcome.wait_for(std::chrono::milliseconds(20)), std::future_status::timeout);
  queue->run();
  outcome.get();
  EXPECT_THAT([&] { std::rethrow_exception(executor.failure()); }, fails_with<ConfigError>("unlucky"));
}

TEST_F(Executors, AFaultOfTheDeviceEndsTheBatch) {
  const auto queue = std::make_shared<FakeQueue>();
  Executor executor = make_executor(queue);
  std::future<void> outcome = start(executor, 2);
  queue->has_failed = true;
  outcome.get();
  EXPECT_THAT([&] { std::rethrow_exception(executor.failure()); }, fails_with<DeviceError>("fake device"));
}

}  // namespace
}  // namespace stripunpack::testing
