#pragma once

#include <optional>
#include <string>
#include <vector>

namespace stripunpack::bench {

/// In seconds, for a call at a moderate rate.
struct CallCost {
  double cpu;
  double median_latency;
  double latency_99;
};

struct CaseResult {
  std::string name;
  double seconds_per_event;
  /// Whether the events cross PCIe, so that a share of its bandwidth has a meaning.
  bool crosses_bus;
  std::optional<CallCost> call;
};

struct Results {
  static constexpr int format_version = 1;

  std::string device;  ///< empty without a GPU
  std::optional<double> upload_bytes_per_second;
  std::string file;
  std::size_t distinct_events = 0;
  double bytes_per_event = 0;
  double digis_per_event = 0;
  unsigned streams = 0;
  unsigned threads = 0;
  unsigned events_per_launch = 0;
  std::vector<CaseResult> cases;

  std::string to_text() const;
  std::string to_json() const;
};

}  // namespace stripunpack::bench
