#include "pipeline/options.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <algorithm>
#include <limits>

#include "support/log.hpp"

namespace stripunpack {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
constexpr unsigned gpu_streams = 20;
constexpr std::uint64_t gpu_batch_bytes = 8'000'000;
constexpr double most_gpu_batch_events = 24;
/// The blocks that a stream asks for in its first two or three batches.
constexpr std::uint64_t warm_up_requests = 24;

unsigned usable_cores() {
  cpu_set_t cores;
  return ::sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
}

}  // namespace

void Options::declare(Parameters& parameters) {
  constexpr std::int64_t most_mib = 1 << 24;
  parameters.backend(backend, "what runs the algorithms; auto is cuda if a GPU is usable, else cpu");
  parameters.integer("device", device, 0, 255, "the GPU to use");
  parameters.integer("streams", streams, 1, 256,
                     "the most launches in flight; by default 20 on a GPU, else nearly two for each thread");
  parameters.integer("threads", threads, 1, 1024, "worker threads; by default one for each core, and at most four");
  parameters.integer("events_per_launch", events_per_launch, 1, 4096,
                     "events that share a stream, a copy and a launch; by default up to 8 MB of them on a GPU, else 1");
  parameters.integer("skip", skip, 0, unlimited, "events to pass over at the start");
  parameters.integer("events", events, 0, unlimited, "the most events to process; by default all");
  parameters.text("summary", summary, "a file for the closing summary as JSON");
  parameters.integer("host_memory_mib", host_memory_mib, 1, most_mib, "the limit of the host memory pool");
  parameters.integer("device_memory_mib", device_memory_mib, 1, most_mib, "the limit of the device memory pool");
  parameters.flag("caching", caching, "keep freed blocks for reuse; switch off under memory checkers");
  parameters.integer("poison", poison, 0, 255, "fill each block with this byte before use, for debugging");
}

Options Options::read(const Section& section) {
  Options options;
  Parameters(&options).apply(section);
  return options;
}

Resources open_resources(const Options& options) {
  const auto pool = [&](std::optional<std::size_t> mib) {
    return PoolOptions{mib ? *mib << 20U : PoolOptions{}.limit, options.caching, options.poison, warm_up_requests};
  };
  auto engine = std::make_unique<Engine>(
      options.backend, ContextOptions{options.device, pool(options.host_memory_mib), pool(options.device_memory_mib)});
  if (!options.backend)
    log::info(fmt::format("the back end is {}, because {}", name_of(engine->backend()), engine->choice()));
  const bool on_gpu = engine->context().has_gpu();
  // With a GPU, one core watches the streams.
  const unsigned cores = usable_cores();
  const unsigned threads = std::min(options.threads.value_or(std::max(cores - (on_gpu ? 1 : 0), 1U)), 4 * cores);
  // Spare streams keep the threads busy while finished batches wait for their turn to be written.
  const unsigned cpu_streams = (2 * threads) - 1;
  const unsigned streams = options.streams.value_or(on_gpu ? gpu_streams : cpu_streams);
  return {std::move(engine),
          streams,
          threads,
          {on_gpu ? options.events_per_launch : options.events_per_launch.value_or(1)}};
}

std::uint64_t Batching::most_bytes() const {
  return events_per_launch ? unlimited : gpu_batch_bytes / std::max(makers, 1U);
}

unsigned Batching::events_for(double bytes_per_event) const {
  const double fitting = static_cast<double>(most_bytes()) / std::max(bytes_per_event, 1.0);
  return events_per_launch.value_or(static_cast<unsigned>(std::clamp(fitting, 1.0, most_gpu_batch_events)));
}

}  // namespace stripunpack
