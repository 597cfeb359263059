// Makes our conditions from CMSSW's. A change of the quality alone, which can come within a run, takes the fast way.

#include <array>

#include "CalibFormats/SiStripObjects/interface/SiStripGain.h"
#include "CalibFormats/SiStripObjects/interface/SiStripQuality.h"
#include "CondFormats/SiStripObjects/interface/SiStripFedCabling.h"
#include "CondFormats/SiStripObjects/interface/SiStripNoises.h"
#include "CondFormats/SiStripObjects/interface/SiStripPedestals.h"
#include "FWCore/Framework/interface/ESProducer.h"
#include "FWCore/Framework/interface/ModuleFactory.h"
#include "FWCore/ServiceRegistry/interface/Service.h"
#include "RecoLocalTracker/StripUnpack/interface/StripUnpackConditionsRcd.h"
#include "RecoLocalTracker/StripUnpack/interface/StripUnpackService.h"

namespace api = stripunpack::api;

namespace {

/// How many values of `bits` each are packed into a range of bytes.
template <class Range>
unsigned valuesIn(const Range& bytes, unsigned bits) {
  return (bytes.second - bytes.first) * 8 / bits;
}

/// An APV without noise or gain gets the gain 0, which makes it bad.
api::Conditions calibrate(const api::Context& context, const SiStripFedCabling& cabling, const SiStripNoises& noises,
                          const SiStripGain& gains, const SiStripPedestals& pedestals) {
  constexpr std::uint16_t noPedestal = 0xFFFF;
  std::vector<api::Tables::Connection> connections;
  std::vector<float> noise;
  std::vector<float> gain;
  std::vector<std::uint16_t> pedestal;
  for (const std::uint16_t fed : cabling.fedIds()) {
    for (const FedChannelConnection& fibre : cabling.fedConnections(fed)) {
      if (!fibre.isConnected()) continue;
      connections.push_back({fed, fibre.fedCh(), fibre.detId(), fibre.apvPairNumber()});
      const auto noiseRange = noises.getRange(fibre.detId());
      const auto gainRange = gains.getRange(fibre.detId());
      const auto pedestalRange = pedestals.getRange(fibre.detId());
      const unsigned end = 256 * (fibre.apvPairNumber() + 1);
      const bool hasNoise = end <= valuesIn(noiseRange, 9);
      const bool hasPedestals = end <= valuesIn(pedestalRange, 10);
      for (unsigned strip = end - 256; strip < end; ++strip) {
        noise.push_back(hasNoise ? noises.getNoise(strip, noiseRange) : 0);
        pedestal.push_back(hasPedestals ? pedestals.getPed(strip, pedestalRange) : noPedestal);
      }
      for (int apv = 2 * fibre.apvPairNumber(); apv < 2 * (fibre.apvPairNumber() + 1); ++apv) {
        gain.push_back(hasNoise && apv < gainRange.second - gainRange.first ? gains.getApvGain(apv, gainRange) : 0);
      }
    }
  }
  return {context, {.connections = connections, .noise = noise, .gain = gain, .pedestals = pedestal}};
}

api::Quality translate(const SiStripQuality& quality) {
  std::vector<std::uint32_t> detids;
  quality.getDetIds(detids);
  api::Quality bad;
  for (const std::uint32_t detid : detids) {
    if (quality.IsModuleBad(detid)) bad.bad_modules.push_back(detid);
    for (auto [word, end] = quality.getRange(detid); word != end; ++word) {
      const auto strips = quality.decode(*word);
      bad.bad_strips.push_back({detid, strips.firstStrip, strips.range});
    }
  }
  return bad;
}

}  // namespace

class StripUnpackConditionsProducer : public edm::ESProducer {
 public:
  explicit StripUnpackConditionsProducer(const edm::ParameterSet& config) {
    auto collector = setWhatProduced(this, config.getParameter<std::string>("Label"));
    cabling_ = collector.consumes();
    noises_ = collector.consumes();
    gains_ = collector.consumes();
    pedestals_ = collector.consumes();
    quality_ = collector.consumes(edm::ESInputTag("", config.getParameter<std::string>("QualityLabel")));
  }

  static void fillDescriptions(edm::ConfigurationDescriptions& descriptions) {
    edm::ParameterSetDescription description;
    description.add<std::string>("Label", "");
    description.add<std::string>("QualityLabel", "");
    descriptions.addWithDefaultLabel(description);
  }

  std::unique_ptr<api::Conditions> produce(const StripUnpackConditionsRcd& record) {
    const Versions versions{record.getRecord<SiStripFedCablingRcd>().cacheIdentifier(),
                            record.getRecord<SiStripNoisesRcd>().cacheIdentifier(),
                            record.getRecord<SiStripGainRcd>().cacheIdentifier(),
                            record.getRecord<SiStripPedestalsRcd>().cacheIdentifier()};
    if (!latest_ || versions != versions_) {
      latest_ = calibrate(edm::Service<StripUnpackService>()->context(), record.get(cabling_), record.get(noises_),
                          record.get(gains_), record.get(pedestals_));
      versions_ = versions;
    }
    latest_ = latest_->with_quality(translate(record.get(quality_)));
    return std::make_unique<api::Conditions>(*latest_);
  }

 private:
  using Versions = std::array<unsigned long long, 4>;

  edm::ESGetToken<SiStripFedCabling, SiStripFedCablingRcd> cabling_;
  edm::ESGetToken<SiStripNoises, SiStripNoisesRcd> noises_;
  edm::ESGetToken<SiStripGain, SiStripGainRcd> gains_;
  edm::ESGetToken<SiStripPedestals, SiStripPedestalsRcd> pedestals_;
  edm::ESGetToken<SiStripQuality, SiStripQualityRcd> quality_;
  // The framework calls `produce` for one interval at a time.
  Versions versions_{};
  std::optional<api::Conditions> latest_;
};

DEFINE_FWK_EVENTSETUP_MODULE(StripUnpackConditionsProducer);
