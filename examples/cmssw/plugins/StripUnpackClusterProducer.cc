// Takes the place of SiStripClusterizerFromRaw, with the same parameters. It also puts the modules that have lost data.

#include <stripunpack/cmssw.hpp>

#include "DataFormats/Common/interface/DetSetVectorNew.h"
#include "DataFormats/DetId/interface/DetIdVector.h"
#include "DataFormats/FEDRawData/interface/FEDNumbering.h"
#include "DataFormats/FEDRawData/interface/FEDRawDataCollection.h"
#include "DataFormats/SiStripCluster/interface/SiStripCluster.h"
#include "FWCore/Concurrency/interface/WaitingTaskWithArenaHolder.h"
#include "FWCore/Framework/interface/Event.h"
#include "FWCore/Framework/interface/EventSetup.h"
#include "FWCore/Framework/interface/MakerMacros.h"
#include "FWCore/Framework/interface/stream/EDProducer.h"
#include "FWCore/ServiceRegistry/interface/Service.h"
#include "RecoLocalTracker/StripUnpack/interface/StripUnpackConditionsRcd.h"
#include "RecoLocalTracker/StripUnpack/interface/StripUnpackService.h"

namespace api = stripunpack::api;

namespace {

using ClusterCollection = edmNew::DetSetVector<SiStripCluster>;

template <class Type, class As = Type>
void collect(const edm::ParameterSet& set, api::CmsswParameters& parameters) {
  for (const std::string& name : set.getParameterNamesForType<Type>()) {
    if (!name.starts_with('@')) parameters[name] = static_cast<As>(set.getParameter<Type>(name));
  }
}

api::Settings settingsOf(const edm::ParameterSet& config) {
  const edm::ParameterSet& clusterizer = config.getParameterSet("Clusterizer");
  api::CmsswParameters parameters;
  for (const edm::ParameterSet* set : {&config, &clusterizer, &config.getParameterSet("Algorithms")}) {
    collect<bool>(*set, parameters);
    collect<double>(*set, parameters);
    collect<int, double>(*set, parameters);
    collect<unsigned, double>(*set, parameters);
    collect<std::string>(*set, parameters);
  }
  if (clusterizer.exists("clusterChargeCut"))
    parameters["clusterChargeCut"] = clusterizer.getParameterSet("clusterChargeCut").getParameter<double>("value");
  api::Settings settings = api::settings_from_cmssw(parameters);
  const edm::ParameterSet& own = config.getParameterSet("Settings");
  for (const std::string& key : own.getParameterNames()) settings[key] = own.getParameter<std::string>(key);
  return settings;
}

ClusterCollection toCollection(const api::Clusters& clusters, std::uint32_t count) {
  ClusterCollection collection;
  collection.reserve(clusters.layout.modules, count);
  for (std::uint32_t module = 0; module < clusters.layout.modules; ++module) {
    if (clusters.module_offsets[module] == clusters.module_offsets[module + 1]) continue;
    ClusterCollection::FastFiller filler(collection, clusters.layout.detid(module));
    for (std::uint32_t i = clusters.module_offsets[module]; i < clusters.module_offsets[module + 1]; ++i) {
      filler.push_back(SiStripCluster(clusters.first_strip[i], clusters.amplitudes + clusters.amplitude_offsets[i],
                                      clusters.amplitudes + clusters.amplitude_offsets[i + 1]));
    }
  }
  return collection;
}

}  // namespace

class StripUnpackClusterProducer : public edm::stream::EDProducer<edm::ExternalWork> {
 public:
  explicit StripUnpackClusterProducer(const edm::ParameterSet& config)
      : raw_(consumes(config.getParameter<edm::InputTag>("ProductLabel"))),
        conditions_(esConsumes(edm::ESInputTag("", config.getParameter<std::string>("ConditionsLabel")))),
        clusters_(produces()),
        badModules_(produces()),
        processor_(edm::Service<StripUnpackService>()->context(), {.cluster = settingsOf(config)}) {}

  static void fillDescriptions(edm::ConfigurationDescriptions& descriptions) {
    edm::ParameterSetDescription checkedByTheLibrary;
    checkedByTheLibrary.setAllowAnything();
    edm::ParameterSetDescription description;
    description.add<edm::InputTag>("ProductLabel", edm::InputTag("rawDataCollector"));
    description.add<std::string>("ConditionsLabel", "");
    description.add<bool>("onDemand", false)->setComment("no effect: all clusters are made at once");
    description.add<bool>("DoAPVEmulatorCheck", true);
    description.add<bool>("LegacyUnpacker", false);
    description.add<bool>("HybridZeroSuppressed", false);
    description.add("Clusterizer", checkedByTheLibrary);
    description.add("Algorithms", checkedByTheLibrary);
    description.add("Settings", checkedByTheLibrary)->setComment("keys of stripunpack's cluster module, as strings");
    descriptions.addWithDefaultLabel(description);
  }

 private:
  void acquire(const edm::Event& event, const edm::EventSetup& setup, edm::WaitingTaskWithArenaHolder holder) override {
    const FEDRawDataCollection& raw = event.get(raw_);
    std::vector<api::Fed> feds;
    for (int id = FEDNumbering::MINSiStripFEDID; id <= FEDNumbering::MAXSiStripFEDID; ++id) {
      if (const FEDRawData& fed = raw.FEDData(id); fed.size() != 0) feds.push_back({id, {fed.data(), fed.size()}});
    }
    processor_.acquire(feds, {.conditions = setup.getData(conditions_), .copy_to_host = true},
                       [holder](std::exception_ptr failure) mutable { holder.doneWaiting(failure); });
  }

  void produce(edm::Event& event, const edm::EventSetup&) override {
    const api::Result result = processor_.produce();
    event.emplace(clusters_, toCollection(result.clusters(api::Memory::host), result.cluster_count()));
    DetIdVector badModules;
    for (const api::LostModule& lost : result.lost_modules()) badModules.emplace_back(lost.detid);
    event.emplace(badModules_, std::move(badModules));
  }

  const edm::EDGetTokenT<FEDRawDataCollection> raw_;
  const edm::ESGetToken<api::Conditions, StripUnpackConditionsRcd> conditions_;
  const edm::EDPutTokenT<ClusterCollection> clusters_;
  const edm::EDPutTokenT<DetIdVector> badModules_;
  api::Processor processor_;
};

DEFINE_FWK_MODULE(StripUnpackClusterProducer);
