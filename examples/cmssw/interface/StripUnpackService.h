#pragma once

#include <stripunpack/embed.hpp>

#include "FWCore/ParameterSet/interface/ConfigurationDescriptions.h"
#include "FWCore/ParameterSet/interface/ParameterSet.h"
#include "FWCore/ParameterSet/interface/ParameterSetDescription.h"

/// The job's context. It is a service because both the conditions and the modules need it.
class StripUnpackService {
 public:
  explicit StripUnpackService(const edm::ParameterSet& config)
      : context_({.backend = config.getUntrackedParameter<std::string>("backend"),
                  .device = config.getUntrackedParameter<int>("device")}) {}

  static void fillDescriptions(edm::ConfigurationDescriptions& descriptions) {
    edm::ParameterSetDescription description;
    description.addUntracked<std::string>("backend", "auto")->setComment("auto, cuda, cpu or reference");
    description.addUntracked<int>("device", 0)->setComment("the number of the GPU");
    descriptions.add("StripUnpackService", description);
  }

  const stripunpack::api::Context& context() const { return context_; }

 private:
  stripunpack::api::Context context_;
};
