#include "benchmarks/results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace stripunpack::bench {
namespace {

using Json = nlohmann::ordered_json;

std::optional<double> share_of(const CaseResult& result, const Results& results) {
  if (!result.crosses_bus || !results.upload_bytes_per_second) return std::nullopt;
  return results.bytes_per_event / result.seconds_per_event / *results.upload_bytes_per_second;
}

}  // namespace

std::string Results::to_text() const {
  std::string text = fmt::format("{}: {} distinct events of {:.0f} bytes and {:.0f} digis\n", file, distinct_events,
                                 bytes_per_event, digis_per_event);
  text += upload_bytes_per_second ? fmt::format("{}, uploads at {:.1f} GB/s\n", device, *upload_bytes_per_second / 1e9)
                                  : "no GPU is used\n";
  text += fmt::format("{:<28}{:>12}{:>12}{:>8}", "case", "us an event", "events/s", "share");
  const bool has_calls = std::ranges::any_of(cases, [](const CaseResult& result) { return result.call.has_value(); });
  text += has_calls ? fmt::format("{:>10}{:>12}{:>10}\n", "CPU us", "latency us", "99%") : "\n";
  for (const CaseResult& result : cases) {
    const auto share = share_of(result, *this);
    text += fmt::format("{:<28}{:>12.2f}{:>12.0f}{:>8}", result.name, result.seconds_per_event * 1e6,
                        1 / result.seconds_per_event, share ? fmt::format("{:.0f}%", 100 * *share) : "");
    if (const auto& call = result.call)
      text += fmt::format("{:>10.0f}{:>12.0f}{:>10.0f}", call->cpu * 1e6, call->median_latency * 1e6,
                          call->latency_99 * 1e6);
    text += '\n';
  }
  return text;
}

std::string Results::to_json() const {
  Json all_cases = Json::array();
  for (const CaseResult& result : cases) {
    const auto share = share_of(result, *this);
    all_cases.push_back({{"name", result.name},
                         {"us_per_event", result.seconds_per_event * 1e6},
                         {"events_per_second", 1 / result.seconds_per_event},
                         {"share", share ? Json(*share) : Json()}});
    if (const auto& call = result.call)
      all_cases.back().update({{"cpu_us", call->cpu * 1e6},
                               {"latency_us", call->median_latency * 1e6},
                               {"latency_us_99", call->latency_99 * 1e6}});
  }
  const Json all{{"format", "stripunpack bench"},
                 {"version", format_version},
                 {"device", device.empty() ? Json() : Json(device)},
                 {"h2d_gb_per_s", upload_bytes_per_second ? Json(*upload_bytes_per_second / 1e9) : Json()},
                 {"file", file},
                 {"distinct_events", distinct_events},
                 {"bytes_per_event", bytes_per_event},
                 {"digis_per_event", digis_per_event},
                 {"streams", streams},
                 {"threads", threads},
                 {"events_per_launch", events_per_launch},
                 {"cases", all_cases}};
  return all.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace stripunpack::bench
