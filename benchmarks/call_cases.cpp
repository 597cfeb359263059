#include "benchmarks/call_cases.hpp"

#include <ctime>
#include <future>
#include <random>
#include <thread>

#include "api/result.hpp"
#include "benchmarks/timing.hpp"
#include "stripunpack/embed.hpp"
#include "support/past_cache.hpp"

namespace stripunpack::bench {
namespace {

constexpr double run_seconds = 1;
constexpr std::size_t warm_up_calls = 20;
constexpr unsigned paced_threads = 4;
constexpr double paced_rate = 2000;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// Copies of the workload's events, too many for any cache. Event `i` is the workload's event `i`.
struct HostEvents {
  HostEvents(const Workload& work, bool is_scattered) : events(work.events_in(Workload::rotation_bytes)) {
    std::vector<api::Fed*> order;
    for (std::size_t i = 0; i < events.size(); ++i) {
      for (const auto& [id, bytes] : work.events()[i % work.events().size()]) events[i].push_back({id, bytes});
      for (api::Fed& fed : events[i]) order.push_back(&fed);
    }
    if (is_scattered) std::ranges::shuffle(order, std::mt19937(order.size()));
    buffers.reserve(order.size());
    for (api::Fed* fed : order) fed->bytes = buffers.emplace_back(fed->bytes.begin(), fed->bytes.end());
  }

  std::vector<std::vector<std::uint8_t>> buffers;
  std::vector<std::vector<api::Fed>> events;
};

/// A thread of the trigger.
class Trigger {
 public:
  Trigger(const api::Context& context, const api::Request& request, const CallCase& timed)
      : processor_(context, {.cluster = api::Settings{{"preset", "hlt"}}}), request_(request), timed_(timed) {}

  void call(const HostEvents& host, std::size_t number) {
    result.reset();
    event = number % host.events.size();
    std::span<const api::Fed> feds = host.events[event];
    if (timed_.fills_slot) feds = fill_slot(feds);
    const double start = now();
    if (timed_.blocks) {
      result = processor_.process(feds, request_);
    } else {
      const auto done = std::make_shared<std::promise<void>>();
      processor_.acquire(feds, request_, [done](const std::exception_ptr& /*failure*/) { done->set_value(); });
      done->get_future().wait();
      result = processor_.produce();
    }
    latencies.push_back(now() - start);
  }

  std::optional<api::Result> result;  ///< of the last call, like the next
  std::size_t event = 0;
  std::vector<double> latencies;
  double filling_seconds = 0;

 private:
  std::span<const api::Fed> fill_slot(std::span<const api::Fed> feds) {
    std::size_t bytes = 0;
    for (const api::Fed& fed : feds) bytes += round_up<std::size_t>(fed.bytes.size(), 8);
    std::uint8_t* next = processor_.slot(bytes).data();
    const double start = now();
    in_slot_.assign(feds.begin(), feds.end());
    for (api::Fed& fed : in_slot_) {
      copy_past_cache(fed.bytes, next);
      fed.bytes = {next, fed.bytes.size()};
      next += round_up<std::size_t>(fed.bytes.size(), 8);
    }
    finish_copies_past_cache();
    filling_seconds += now() - start;
    return in_slot_;
  }

  api::Processor processor_;
  const api::Request& request_;
  const CallCase& timed_;
  std::vector<api::Fed> in_slot_;
};

/// Without a `rate`, the threads call as fast as they can.
CaseResult run(Workload& work, const HostEvents& host, const CallCase& timed, unsigned threads,
               std::optional<double> rate) {
  const api::Context context({.backend = "cuda", .device = work.context().device().value()});
  const api::Request request{.conditions = api::Conditions(context, work.conditions_file()), .copy_to_host = true};
  std::vector<Trigger> triggers;
  while (triggers.size() < threads) {
    Trigger& trigger = triggers.emplace_back(context, request, timed);
    for (std::size_t i = 0; i < warm_up_calls; ++i) trigger.call(host, i);
    trigger.latencies.clear();
    trigger.filling_seconds = 0;
  }

  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> running;
  running.reserve(threads);
  const double cpu_before = cpu_seconds();
  const double start = now();
  for (Trigger& trigger : triggers) {
    running.push_back(std::async(std::launch::async, [&] {
      while (now() - start < run_seconds) {
        const std::size_t number = next++;
        if (rate) std::this_thread::sleep_for(std::chrono::duration<double>(start + (number / *rate) - now()));
        trigger.call(host, number);
      }
    }));
  }
  for (std::future<void>& thread : running) thread.get();
  const double seconds = now() - start;
  double cpu = cpu_seconds() - cpu_before;

  std::vector<double> latencies;
  for (const Trigger& trigger : triggers) {
    latencies.insert(latencies.end(), trigger.latencies.begin(), trigger.latencies.end());
    cpu -= trigger.filling_seconds;
    const api::Result::State& state = trigger.result.value().state();
    for (const auto& [name, product] : state.products)
      work.verify(product->view(Place::host, state.stream), TimedChain::trigger, trigger.event);
  }
  std::ranges::sort(latencies);
  const std::size_t calls = latencies.size();
  return {.seconds_per_event = seconds / calls,
          .call = {{cpu / calls, latencies[calls / 2], latencies[calls * 99 / 100]}}};
}

}  // namespace

CaseResult time_calls(Workload& work, const CallCase& timed, unsigned threads) {
  const HostEvents host(work, timed.is_scattered);
  return {.seconds_per_event = run(work, host, timed, threads, std::nullopt).seconds_per_event,
          .call = run(work, host, timed, paced_threads, paced_rate).call};
}

}  // namespace stripunpack::bench
