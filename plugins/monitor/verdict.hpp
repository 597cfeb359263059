#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "plugins/monitor/module_health.hpp"
#include "plugins/monitor/result.hpp"
#include "plugins/monitor/strip_health.hpp"

namespace stripunpack::monitor {

/// What is wrong with the detector. It follows from the counts alone, so merged results are judged like any other.
struct Verdict {
  bool is_alarm = false;
  bool is_silent = false;
  std::vector<std::uint16_t> failing_feds;
  std::vector<std::pair<std::uint16_t, std::uint8_t>> failing_channels;  ///< FED and channel
  std::vector<std::uint16_t> out_of_step_feds;  ///< with another trigger number or bunch crossing than their event
  std::vector<ModuleHealth> modules;
  std::vector<StripHealth> strips;

  // The same in sentences.
  std::string headline;
  std::string loss;                  ///< the share of the data that faults have cost; may be empty
  std::vector<std::string> outages;  ///< the layers and wheels with many dead modules, the worst first
  std::vector<std::string> notes;    ///< what was not counted as a problem, or could not be judged
};

Verdict judge(const MonitorResult& result);

/// Writes the verdict to the log, with the first few of each kind of problem.
void log_verdict(const Verdict& verdict);

}  // namespace stripunpack::monitor
