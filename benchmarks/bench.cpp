#include "benchmarks/bench.hpp"

#include <algorithm>
#include <sstream>

#include "benchmarks/call_cases.hpp"
#include "benchmarks/direct_cases.hpp"
#include "benchmarks/pipeline_cases.hpp"
#include "benchmarks/timing.hpp"
#include "pipeline/options.hpp"
#include "support/text.hpp"

namespace stripunpack::bench {
namespace {

struct Case {
  enum class Uses : std::uint8_t { cpu, gpu, bus };

  std::string name;
  Uses uses;
  std::function<CaseResult()> measure;
};

CaseResult rate(double seconds_per_event) { return {.seconds_per_event = seconds_per_event}; }

std::vector<Case> all_cases(Workload& work, PipelineCases& pipelines, unsigned threads) {
  using enum Case::Uses;
  const auto calls = [&work, threads](CallCase timed) {
    return [=, &work] { return time_calls(work, timed, threads); };
  };
  return {
      {"call-cluster", bus, calls({})},
      {"scattered-call-cluster", bus, calls({.is_scattered = true})},
      {"blocking-call-cluster", bus, calls({.blocks = true})},
      {"slot-call-cluster", bus, calls({.blocks = true, .fills_slot = true})},
      {"resident-unpack", gpu, [&] { return rate(time_resident(work, TimedChain::unpack)); }},
      {"resident-cluster", gpu, [&] { return rate(time_resident(work, TimedChain::trigger)); }},
      {"resident-offline-cluster", gpu, [&] { return rate(time_resident(work, TimedChain::offline)); }},
      {"resident-heavy-ion", gpu, [&] { return rate(time_resident(work, TimedChain::heavy_ion)); }},
      {"resident-repack-heavy-ion", gpu, [&] { return rate(time_resident(work, TimedChain::heavy_ion_repack)); }},
      {"pinned-cluster", bus, [&] { return rate(pipelines.time({.from = From::pinned})); }},
      {"monitored-cluster", bus, [&] { return rate(pipelines.time({.from = From::pinned, .monitored = true})); }},
      {"per-event-cluster", bus, [&] { return rate(pipelines.time({.from = From::pinned, .event_by_event = true})); }},
      {"returned-cluster", bus, [&] { return rate(pipelines.time({.from = From::pinned, .result = Place::host})); }},
      {"duplex-limit-cluster", bus, [&] { return rate(time_duplex(work)); }},
      {"pageable-cluster", bus, [&] { return rate(pipelines.time({.from = From::pageable})); }},
      {"file-cluster", bus, [&] { return rate(pipelines.time({.from = From::file})); }},
      {"latency-cluster", gpu, [&] { return rate(time_latency(work)); }},
      {"baseline-unpack", bus, [&] { return rate(pipelines.time({.from = From::pageable, .baseline = true})); }},
      {"cpu-unpack", cpu, [&] { return rate(time_on_host(work, TimedChain::unpack, Backend::cpu)); }},
      {"cpu-cluster", cpu, [&] { return rate(time_on_host(work, TimedChain::trigger, Backend::cpu)); }},
      {"cpu-heavy-ion", cpu, [&] { return rate(time_on_host(work, TimedChain::heavy_ion, Backend::cpu)); }},
      {"cpu-repack-heavy-ion", cpu,
       [&] { return rate(time_on_host(work, TimedChain::heavy_ion_repack, Backend::cpu)); }},
      {"parallel-cpu-cluster", cpu,
       [&] { return rate(pipelines.time({.from = From::pinned, .backend = Backend::cpu})); }},
      {"reference-unpack", cpu, [&] { return rate(time_on_host(work, TimedChain::unpack, Backend::reference)); }},
      {"reference-cluster", cpu, [&] { return rate(time_on_host(work, TimedChain::trigger, Backend::reference)); }},
      {"reference-heavy-ion", cpu, [&] { return rate(time_on_host(work, TimedChain::heavy_ion, Backend::reference)); }},
      {"reference-repack-heavy-ion", cpu,
       [&] { return rate(time_on_host(work, TimedChain::heavy_ion_repack, Backend::reference)); }},
  };
}

std::vector<Case> chosen_cases(std::vector<Case> cases, const std::string& words) {
  if (words.empty()) return cases;
  std::vector<std::string> names(cases.size());
  std::ranges::transform(cases, names.begin(), &Case::name);
  std::vector<std::string> unwanted = names;
  std::istringstream list(words);
  for (std::string word; std::getline(list, word, ',');) {
    const auto matches = [&](const std::string& name) { return name.find(word) != std::string::npos; };
    if (std::ranges::none_of(names, matches))
      throw ConfigError("--cases: no case has '" + word + "'; " + suggest(word, names));
    std::erase_if(unwanted, matches);
  }
  std::erase_if(cases, [&](const Case& candidate) { return std::ranges::count(unwanted, candidate.name) != 0; });
  return cases;
}

}  // namespace

Results run(const Request& request, Registry& registry) {
  const Resources resources = open_resources(Options::read(request.options));
  Workload work(request.file, request.conditions, request.partial_cabling, resources.engine->context());
  PipelineCases pipelines(work, request.options, registry);
  const std::vector<Case> cases = chosen_cases(all_cases(work, pipelines, resources.threads + 1), request.cases);

  Results results{.device = resources.engine->context().device_name(),
                  .file = request.file,
                  .distinct_events = work.events().size(),
                  .bytes_per_event = work.bytes_per_event(),
                  .digis_per_event = work.digis_per_event(),
                  .streams = resources.streams,
                  .threads = resources.threads,
                  .events_per_launch = resources.batching.events_for(work.bytes_per_event())};
  // The bandwidth drifts with the load of the host, so it is measured again beside each case that it is the limit of.
  std::vector<double> bandwidths;
  for (const Case& timed : cases) {
    if (timed.uses != Case::Uses::cpu && !resources.engine->context().has_gpu()) continue;
    if (timed.name.ends_with("cluster") && (!work.has_noise() || request.hybrid)) continue;
    if (timed.name.ends_with("heavy-ion") && (!work.has_noise() || !request.hybrid)) continue;
    if (resources.engine->context().has_gpu() && (bandwidths.empty() || timed.uses == Case::Uses::bus))
      bandwidths.push_back(measure_upload(work.stream()));
    const CaseResult measured = timed.measure();
    results.cases.push_back({timed.name, measured.seconds_per_event, timed.uses == Case::Uses::bus, measured.call});
  }
  if (results.cases.empty())
    throw ConfigError(
        "no case can run: those of clusters need --conditions with noise, those of the heavy-ion chain also --hybrid, "
        "and most need a GPU");
  if (!bandwidths.empty()) results.upload_bytes_per_second = median(bandwidths);
  return results;
}

}  // namespace stripunpack::bench
