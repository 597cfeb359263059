#pragma once

#include <stripunpack/embed.hpp>

#include <future>
#include <map>

#include "plugins/generate/detector.hpp"
#include "plugins/generate/simulator.hpp"
#include "tests/helpers/backends.hpp"

namespace stripunpack::testing {

/// Simulated FED buffers, as a host has them.
struct HostEvent {
  static constexpr std::uint32_t usual_feds = 6;

  explicit HostEvent(std::uint64_t number, const SimulatorConfig& config = {.feds = usual_feds}) {
    for (std::uint32_t id = first_fed_id; id < first_fed_id + config.feds; ++id) {
      feds.push_back({id, buffers.emplace_back(simulate_fed(config, number, id))});
    }
  }
  HostEvent(const HostEvent&) = delete;

  std::vector<std::vector<std::uint8_t>> buffers;
  std::vector<api::Fed> feds;
};

/// The tables, given as a host's own arrays.
inline api::Conditions conditions_of(const api::Context& context, const ConditionsTables& tables) {
  std::vector<api::Tables::Connection> connections;
  connections.reserve(tables.connections.size());
  for (const Connection& row : tables.connections) connections.emplace_back(row.fed, row.channel, row.detid, row.pair);
  return {context, {connections, tables.noise, tables.gain, tables.bad, tables.pedestals, tables.bad_modules}};
}

/// The conditions of the usual FEDs.
inline api::Conditions host_conditions(const api::Context& context, float noise_scale = 1, bool pedestals = true,
                                       std::uint32_t feds = HostEvent::usual_feds) {
  ConditionsTables tables = simulated::conditions(feds);
  for (float& noise : tables.noise) noise *= noise_scale;
  if (!pedestals) tables.pedestals.clear();
  return conditions_of(context, tables);
}

inline const api::Steps trigger_chain{.cluster = api::Settings{}};

/// Starts a call, whose outcome is the callback's argument.
template <class Events>
std::future<std::exception_ptr> start(api::Processor& processor, const Events& events, const api::Request& request) {
  const auto done = std::make_shared<std::promise<std::exception_ptr>>();
  auto outcome = done->get_future();
  processor.acquire(events, request, [done](const std::exception_ptr& failure) { done->set_value(failure); });
  return outcome;
}

/// Throws what the callback got.
template <class Events>
api::Result call(api::Processor& processor, const Events& events, api::Request request) {
  request.copy_to_host = true;
  if (const std::exception_ptr failure = start(processor, events, request).get()) std::rethrow_exception(failure);
  return processor.produce();
}

/// The amplitudes of each cluster, by detid and first strip.
using ClusterMap = std::map<std::pair<std::uint32_t, std::uint32_t>, std::vector<std::uint8_t>>;

inline ClusterMap clusters_of(const api::Result& result, std::size_t event = 0) {
  const api::Clusters view = result.clusters(api::Memory::host, event);
  ClusterMap all;
  for (std::uint32_t module = 0; module < view.layout.modules; ++module) {
    for (auto i = view.module_offsets[module]; i < view.module_offsets[module + 1]; ++i) {
      all[{view.layout.detid(module), view.first_strip[i]}].assign(view.amplitudes + view.amplitude_offsets[i],
                                                                   view.amplitudes + view.amplitude_offsets[i + 1]);
    }
  }
  return all;
}

/// What a processor of the reference back end gives that has seen nothing else.
inline ClusterMap expected_clusters(std::span<const api::Fed> feds, float noise_scale = 1) {
  const api::Context context({.backend = "reference"});
  api::Processor processor(context, trigger_chain);
  ClusterMap clusters = clusters_of(call(processor, feds, {.conditions = host_conditions(context, noise_scale)}));
  EXPECT_FALSE(clusters.empty());
  return clusters;
}

}  // namespace stripunpack::testing
