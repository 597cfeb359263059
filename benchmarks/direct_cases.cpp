#include "benchmarks/direct_cases.hpp"

#include <array>

#include "benchmarks/timing.hpp"
#include "cuda_utils/event.hpp"

namespace stripunpack::bench {
namespace {

constexpr double resident_batch_bytes = 64e6;
/// As in a pipeline, kernels that wait for memory overlap with kernels that compute.
constexpr std::size_t resident_streams = 4;

/// The time that the device takes for what `queue()` puts on the stream.
template <class Queue>
double device_seconds(const Stream& stream, Queue queue) {
  if constexpr (with_cuda) {
    TimedEvent start;
    TimedEvent stop;
    start.record(stream);
    queue();
    stop.record(stream);
    return stop.seconds_since(start);
  }
  throw DeviceError("this program was built without CUDA");
}

/// Batches in host memory that add up to the rotation.
std::vector<RawEvent> make_rotation(const Workload& work, std::size_t events_each) {
  std::vector<RawEvent> batches;
  for (std::size_t first = 0; first < work.events_in(Workload::rotation_bytes); first += events_each) {
    batches.push_back(gather_events(work.events(), first, events_each, work.stream()));
  }
  return batches;
}

/// Times single events by the host's clock, each until the stream has finished.
double time_single_events(Workload& work, TimedChain chain, Backend backend, int repeats) {
  const std::vector<RawEvent> events = make_rotation(work, 1);
  const auto run = work.runner(chain, backend, work.stream());
  std::size_t next = 0;
  std::optional<Output> output;
  const double seconds = median_of(repeats, [&] {
    output.reset();
    RawEvent raw = events[next++ % events.size()];  // the copy has not been uploaded
    const double start = now();
    output = run(raw);
    work.stream().synchronize();
    return now() - start;
  });
  work.verify(output.value(), chain, (next - 1) % events.size(), work.stream());
  return seconds;
}

}  // namespace

double time_resident(Workload& work, TimedChain chain) {
  constexpr std::size_t rounds = 10;
  const std::size_t events_each = work.events_in(resident_batch_bytes);
  std::vector<RawEvent> batches = make_rotation(work, events_each);
  for (RawEvent& batch : batches) batch.device(work.stream());
  work.stream().synchronize();

  std::vector<Stream> streams;
  std::array<std::function<Output(RawEvent&)>, resident_streams> runners;
  for (auto& runner : runners)
    runner = work.runner(chain, Backend::cuda, streams.emplace_back(work.context().make_stream()));
  const std::size_t launches = rounds * batches.size();
  std::optional<Output> output;
  const double seconds = median_of(11, [&] {
    const double start = now();
    for (std::size_t i = 0; i < launches; ++i) {
      output.reset();
      output = runners[i % runners.size()](batches[i % batches.size()]);
    }
    for (const Stream& stream : streams) stream.synchronize();
    return now() - start;
  });
  work.verify(output.value(), chain, (batches.size() - 1) * events_each, work.stream());
  return seconds / static_cast<double>(launches * events_each);
}

double time_latency(Workload& work) { return time_single_events(work, TimedChain::trigger, Backend::cuda, 801); }

double time_on_host(Workload& work, TimedChain chain, Backend backend) {
  return time_single_events(work, chain, backend, 41);
}

double time_duplex(Workload& work) {
  constexpr std::size_t copies = 24;
  const std::size_t events = work.events_in(16e6);
  const auto up = static_cast<std::size_t>(work.bytes_per_event() * static_cast<double>(events));
  std::size_t down = 0;
  for (std::size_t i = 0; i < events; ++i)
    down += HostBlock<ClustersView>::bytes_for(
        std::get<Clusters>(work.expected(TimedChain::trigger, i).product).host().shape);
  const Stream& there = work.stream();
  const Stream back = work.context().make_stream();
  const auto host = make_host_unique<std::uint8_t[]>(copies * (up + down), there);
  const auto raw = make_device_unique<std::uint8_t[]>(up, there);
  const auto results = make_device_unique<std::uint8_t[]>(down, back);
  return median_of(7, [&] {
    const double start = now();
    for (std::size_t i = 0; i < copies; ++i) {
      upload(span_of(raw), span_of(host).subspan(i * (up + down)), up, there);
      download(span_of(host).subspan((i * (up + down)) + up), span_of(results), down, back);
    }
    there.synchronize();
    back.synchronize();
    return (now() - start) / static_cast<double>(copies * events);
  });
}

double measure_upload(const Stream& stream) {
  constexpr std::size_t bytes = 64'000'000;
  constexpr std::size_t copies = 4;
  const auto host = make_host_unique<std::uint8_t[]>(copies * bytes, stream);
  const auto device = make_device_unique<std::uint8_t[]>(bytes, stream);
  std::ranges::fill(span_of(host), 1);
  return copies * bytes / median_of(15, [&] {
           return device_seconds(stream, [&] {
             for (std::size_t i = 0; i < copies; ++i)
               upload(span_of(device), span_of(host).subspan(i * bytes), bytes, stream);
           });
         });
}

}  // namespace stripunpack::bench
