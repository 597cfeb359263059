#include "pipeline/summary.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "dataformats/event_name.hpp"

namespace stripunpack {
namespace {

using Json = nlohmann::ordered_json;

Json to_json(const PoolStatistics& pool) {
  return {{"peak_bytes", pool.peak_bytes}, {"requests", pool.requests}, {"allocations", pool.upstream_allocations}};
}

double rate_of(const Summary& summary) {
  return summary.seconds > 0 ? static_cast<double>(summary.events) / summary.seconds : 0;
}

}  // namespace

void Summary::record_error(const std::vector<EventId>& failed) {
  if (!error.empty()) return;
  status = ExitStatus::device;
  try {
    throw;
  } catch (const Error& thrown) {
    status = thrown.status();
    error = thrown.what();
  } catch (const std::exception& thrown) {
    error = thrown.what();
  } catch (...) {
    error = "a module has thrown something that is no std::exception";
  }
  if (!failed.empty()) error = fmt::format("event{} {}: {}", failed.size() == 1 ? "" : "s", name_of(failed), error);
}

std::string Summary::to_text() const {
  std::string text = fmt::format("{} event{} in {:.3f} s, {:.1f} a second, on {}{}\n", events, events == 1 ? "" : "s",
                                 seconds, rate_of(*this), backend, device.empty() ? "" : " (" + device + ")");
  for (const Report& report : reports) {
    if (report.counts.empty()) continue;
    text += fmt::format("  {}\n", report.name);
    for (const auto& [what, count] : report.counts) text += fmt::format("    {:<40}{:>14}\n", what, count);
  }
  return text;
}

std::string Summary::to_json() const {
  Json modules = Json::object();
  for (const Report& report : reports) {
    Json& counts = modules[report.name] = Json::object();
    for (const auto& [what, count] : report.counts) counts[what] = count;
  }
  const Json all{{"format", "stripunpack summary"},
                 {"version", format_version},
                 {"exit_status", static_cast<int>(status)},
                 {"error", error},
                 {"backend", backend},
                 {"device", device},
                 {"streams", streams},
                 {"batches", batches},
                 {"events", events},
                 {"seconds", seconds},
                 {"events_per_second", rate_of(*this)},
                 {"counts", modules},
                 {"host_memory", stripunpack::to_json(host_memory)},
                 {"device_memory", stripunpack::to_json(device_memory)}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace stripunpack
