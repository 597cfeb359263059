// Clusters the same files again and again. Each pass must give the checksum of the reference; memory is shown on the
// way.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <fstream>

#include "dataformats/clusters.hpp"
#include "dataformats/status.hpp"
#include "io/raw/frd.hpp"
#include "pipeline/pipeline.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

constexpr std::size_t shown_passes = 10;

struct Pass {
  std::atomic<std::uint64_t> events;
  std::atomic<std::uint64_t> checksum;
};

/// It does not depend on where the event lies in its batch.
std::uint64_t checksum_of(const ClustersView& clusters, const StatusView& status) {
  std::uint64_t sum = 0;
  const auto add = [&](const auto& values, Range range) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(values.data() + range.begin);
    sum = (31 * sum) + frd::crc32c({first, range.size() * sizeof(*values.data())});
  };
  const auto add_offsets = [&](Column<std::uint32_t> offsets, Range range) {
    std::vector<std::uint32_t> from_zero(offsets.data() + range.begin, offsets.data() + range.end + 1);
    for (const std::uint32_t first = from_zero[0]; std::uint32_t& offset : from_zero) offset -= first;
    add(from_zero, {0, range.size() + 1});
  };
  const Range own = clusters.of_event(0);
  add_offsets(clusters.module_offsets, {0, clusters.shape.modules});
  add_offsets(clusters.amplitude_offsets, own);
  add(clusters.first_strip, own);
  add(clusters.amplitudes, {clusters.amplitude_offsets[own.begin], clusters.amplitude_offsets[own.end]});
  add(status.feds, {0, fed_count});
  add(status.channels, {0, input_count});
  return sum;
}

double resident_mib() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<double>(::sysconf(_SC_PAGESIZE)) / 0x1p20;
}

class Checker final : public Module {
 public:
  Checker(std::span<Pass> passes, std::uint64_t events_per_pass) : passes_(passes), events_per_pass_(events_per_pass) {}

  void start(Job& job) override {
    clusters_ = job.consumes<Clusters>("", "cluster", Place::host);
    status_ = job.consumes<Status>("", "cluster", Place::host);
    context_ = &job.context();
  }
  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) {
      for (std::uint32_t event = 0; event < batch.events.size(); ++event) add(batch, event);
    }};
  }

 private:
  void add(Batch& batch, std::uint32_t event) const {
    const std::uint64_t number = batch.events[event].index / events_per_pass_;
    const std::uint64_t place = batch.events[event].index % events_per_pass_;
    Pass& pass = passes_[number];
    pass.checksum += ((2 * place) + 1) *
                     checksum_of(batch.get(clusters_).host().single(event), batch.get(status_).host().single(event));
    if (++pass.events != events_per_pass_) return;
    if (number != 0 && (number + 1) % divide_up(passes_.size(), shown_passes) != 0) return;
    const PoolStatistics host = context_->statistics(Place::host);
    const PoolStatistics device = context_->statistics(Place::device);
    fmt::print("pass {}: checksum {:016x}, resident {:.0f} MiB, pools {} MiB host and {} MiB device, {} allocations\n",
               number + 1, pass.checksum.load(), resident_mib(), host.peak_bytes >> 20U, device.peak_bytes >> 20U,
               host.upstream_allocations + device.upstream_allocations);
  }

  std::span<Pass> passes_;
  std::uint64_t events_per_pass_;
  Token<Clusters> clusters_;
  Token<Status> status_;
  const Context* context_ = nullptr;
};

Summary run_passes(const std::string& backend, const std::string& conditions, std::span<char*> files,
                   std::span<Pass> passes, std::uint64_t events_per_pass) {
  Registry registry;
  registry.add({"checker", {{"checker", "", [&] { return std::make_unique<Checker>(passes, events_per_pass); }}}});
  std::vector<std::string> all_files;
  for (std::size_t i = 0; i < passes.size(); ++i) all_files.insert(all_files.end(), files.begin(), files.end());
  Config config;
  config.options.set("backend", backend);
  config.replay(all_files);
  config.section("conditions").set("file", conditions);
  config.add_module("cluster", "cluster").set("preset", "hlt");
  config.add_module("checker", "checker");
  Summary summary = Pipeline(config, registry).run();
  if (!summary.error.empty()) throw Error(summary.status, summary.error);
  return summary;
}

}  // namespace
}  // namespace stripunpack

int main(int count, char** arguments) try {
  using namespace stripunpack;
  if (count < 4) throw ConfigError("usage: long_run PASSES CONDITIONS EVENTS...");
  const std::span files(arguments + 3, count - 3);
  Pass expected;
  run_passes("reference", arguments[2], files, {&expected, 1}, UINT64_MAX);
  std::vector<Pass> passes(std::stoull(arguments[1]));
  const Summary summary = run_passes("auto", arguments[2], files, passes, expected.events);
  const auto wrong =
      std::ranges::count_if(passes, [&](const Pass& pass) { return pass.checksum != expected.checksum; });
  fmt::print("{} events in {:.1f} s; {} of {} passes differ from the reference\n", summary.events, summary.seconds,
             wrong, passes.size());
  return wrong == 0 ? 0 : 1;
} catch (const std::exception& error) {
  stripunpack::log::error(error.what());
  return 2;
}
