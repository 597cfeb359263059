#include "clusterizer.hpp"

#include <algorithm>
#include <cmath>

namespace {

namespace api = stripunpack::api;

class SimpleClusterizer final : public api::Module {
 public:
  void declare(api::Parameters& parameters) override {
    parameters.real("threshold", threshold_, 0, 1000, "the signal over noise that each strip needs");
  }

  bool makes_clusters() const override { return true; }

  Produce acquire(api::Batch& batch) override {
    const std::size_t events = batch.events().size();
    const api::Calibrations calibrations = batch.calibrations();
    const api::Layout& layout = calibrations.layout;
    const std::uint32_t all_digis = batch.input().digis(api::Memory::host, events - 1).channel_offsets[layout.channels];
    const api::NewClusters out = batch.put_clusters(all_digis, all_digis);
    std::uint32_t& clusters = out.totals[0] = 0;
    std::uint32_t& amplitudes = out.totals[1] = 0;
    for (std::size_t event = 0; event < events; ++event) {
      const api::Digis digis = batch.input().digis(api::Memory::host, event);
      for (std::uint32_t module = 0; module < layout.modules; ++module) {
        out.module_offsets[(event * layout.modules) + module] = clusters;
        int next_strip = -1;
        for (std::size_t channel = layout.module_channels[module]; channel < layout.module_channels[module + 1];
             ++channel) {
          for (auto i = digis.channel_offsets[channel]; i < digis.channel_offsets[channel + 1]; ++i) {
            const float noise = calibrations.noise[(channel * 256) + (digis.strip[i] % 256)];
            if (std::signbit(noise) || static_cast<float>(digis.adc[i]) < threshold_ * noise) continue;
            if (digis.strip[i] != next_strip) {
              out.first_strip[clusters] = digis.strip[i];
              out.amplitude_offsets[clusters++] = amplitudes;
            }
            out.amplitudes[amplitudes++] = std::min<int>(digis.adc[i], 255);
            next_strip = digis.strip[i] + 1;
          }
        }
      }
    }
    out.module_offsets[events * layout.modules] = clusters;
    out.amplitude_offsets[clusters] = amplitudes;
    return {};
  }

 private:
  float threshold_ = 3;
};

}  // namespace

std::unique_ptr<api::Module> make_simple_clusterizer() { return std::make_unique<SimpleClusterizer>(); }
