#include "benchmarks/results.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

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
  text += fmt::format("{:<26}{:>12}{:>12}{:>8}\n", "case", "us an event", "events/s", "share");
  for (const CaseResult& result : cases) {
    const auto share = share_of(result, *this);
    text += fmt::format("{:<26}{:>12.2f}{:>12.0f}{:>8}\n", result.name, result.seconds_per_event * 1e6,
                        1 / result.seconds_per_event, share ? fmt::format("{:.0f}%", 100 * *share) : "");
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
