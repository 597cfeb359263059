#pragma once

#include <stdexcept>

#include "plugins/cluster/cluster_config.hpp"
#include "plugins/suppress/parameters.hpp"
#include "plugins/unpack/parameters.hpp"

namespace stripunpack {

inline void declare_clustering(Parameters& parameters, ClusterConfig& config) {
  constexpr float most_threshold = 100000;
  parameters.choice("preset", 0, {"offline", "hlt"}, "sets the next eight; hlt has a max_size of 16",
                    [&config](std::size_t index) {
                      config.max_size = index == 0 ? ClusterConfig::offline_max_size : ClusterConfig::hlt_max_size;
                    });
  parameters.real("channel_threshold", config.channel_threshold, 0, most_threshold,
                  "signal over noise that a strip needs to count");
  parameters.real("seed_threshold", config.seed_threshold, 0, most_threshold,
                  "signal over noise that one strip of a cluster needs");
  parameters.real("cluster_threshold", config.cluster_threshold, 0, most_threshold,
                  "signal over noise that a whole cluster needs");
  parameters.integer("max_holes", config.max_holes, 0, 255, "strips of any kind that a cluster may skip in a row");
  parameters.integer("max_bad", config.max_bad, 0, 255, "bad strips that a cluster may skip in a row");
  parameters.integer("max_adjacent_bad", config.max_adjacent_bad, 0, 255,
                     "bad strips that a cluster takes in at each end");
  parameters.integer("max_size", config.max_size, 0, 65535, "a wider cluster is discarded whole");
  parameters.real("charge_cut", config.charge_cut, -1, 1e7,
                  "the charge for each centimetre of sensor to exceed; 0 or less for no cut");
  parameters.flag("saturate", config.saturate,
                  "values of the 10-bit, topbot, botbot and premix packings end at 254 or 255; false keeps their low 8 "
                  "bits, as CMSSW does");
  parameters.flag("hybrid", "false clusters hybrid data as if they were zero-suppressed; by default they end the job",
                  [&config](bool is_hybrid) {
                    if (is_hybrid)
                      throw std::invalid_argument("hybrid suppression is not supported, so only false is valid");
                    config.stops_at_hybrid = false;
                  });
  parameters.flag("remove_apv_shots", config.remove_apv_shots,
                  "take the baseline off APVs with more than 64 digis; needs digis as input");
  declare_suppression(parameters, config.suppression);
  declare_reading(parameters, config.reading);
}

}  // namespace stripunpack
