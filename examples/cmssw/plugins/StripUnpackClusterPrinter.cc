// Writes any collection of clusters to a file, as `stripunpack dump clusters` prints them.

#include <stripunpack/cmssw.hpp>

#include <fstream>

#include "DataFormats/Common/interface/DetSetVectorNew.h"
#include "DataFormats/SiStripCluster/interface/SiStripCluster.h"
#include "FWCore/Framework/interface/Event.h"
#include "FWCore/Framework/interface/MakerMacros.h"
#include "FWCore/Framework/interface/one/EDAnalyzer.h"
#include "FWCore/ParameterSet/interface/ConfigurationDescriptions.h"
#include "FWCore/ParameterSet/interface/ParameterSetDescription.h"

class StripUnpackClusterPrinter : public edm::one::EDAnalyzer<> {
 public:
  explicit StripUnpackClusterPrinter(const edm::ParameterSet& config)
      : clusters_(consumes(config.getParameter<edm::InputTag>("src"))),
        eventNumbers_(config.getUntrackedParameter<bool>("eventNumbers")),
        path_(config.getUntrackedParameter<std::string>("file")),
        file_(path_) {
    checkFile();
  }

  static void fillDescriptions(edm::ConfigurationDescriptions& descriptions) {
    edm::ParameterSetDescription description;
    description.add<edm::InputTag>("src", edm::InputTag("siStripClusters"));
    description.addUntracked<std::string>("file", "clusters.txt");
    description.addUntracked<bool>("eventNumbers", false)->setComment("print the event's number, and not its index");
    descriptions.addWithDefaultLabel(description);
  }

 private:
  void analyze(const edm::Event& event, const edm::EventSetup&) override {
    if (!eventNumbers_ && event.streamID().value() != 0)
      throw cms::Exception("Configuration") << "events come in any order on several streams; set eventNumbers";
    const std::uint64_t name = eventNumbers_ ? event.id().event() : index_++;
    const auto& collection = event.get(clusters_);
    std::string text;
    // `true` fills a collection that is made on demand.
    for (auto module = collection.begin(true); module != collection.end(true); ++module) {
      for (const SiStripCluster& cluster : *module) {
        const std::vector<std::uint8_t> amplitudes(cluster.begin(), cluster.end());
        stripunpack::api::append_cluster_line(text, name, module->detId(), cluster.firstStrip(), amplitudes);
      }
    }
    file_ << text << std::flush;
    checkFile();
  }

  void checkFile() const {
    if (!file_) throw cms::Exception("FileWriteError") << "cannot write " << path_;
  }

  const edm::EDGetTokenT<edmNew::DetSetVector<SiStripCluster>> clusters_;
  const bool eventNumbers_;
  const std::string path_;
  std::ofstream file_;
  std::uint64_t index_ = 0;
};

DEFINE_FWK_MODULE(StripUnpackClusterPrinter);
