#include "python/binding/measures.hpp"

#include <algorithm>

#include "dataformats/bad_strips.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/detid.hpp"
#include "dataformats/signal_to_noise.hpp"
#include "python/binding/gil.hpp"
#include "python/binding/numpy.hpp"

namespace stripunpack::python {
namespace {

template <class T>
Column<T> column_of(const Given<T>& array) {
  return {const_cast<T*>(array.data()), static_cast<std::uint32_t>(array.size())};
}

/// Anyone can make `Clusters` of any arrays, so they are checked.
ClustersView view_of(const Given<std::uint16_t>& first_strip, const Given<std::uint32_t>& offsets,
                     const Given<std::uint8_t>& amplitudes) {
  ClustersView view{.first_strip = column_of(first_strip), .amplitudes = column_of(amplitudes)};
  view.amplitude_offsets = column_of(offsets);
  const auto is_no_cluster = [](std::uint32_t begin, std::uint32_t end) {
    return end <= begin || end - begin > SlowOffsets::largest_step;
  };
  if (offsets.size() != first_strip.size() + 1 || offsets(first_strip.size()) > view.amplitudes.size() ||
      std::ranges::adjacent_find(view.amplitude_offsets, is_no_cluster) != view.amplitude_offsets.end())
    throw ConfigError("amplitude_offsets does not fit first_strip and amplitudes");
  return view;
}

nb::tuple charge_and_barycenter(const Given<std::uint16_t>& first_strip, const Given<std::uint32_t>& offsets,
                                const Given<std::uint8_t>& amplitudes) {
  std::vector<std::uint32_t> charges(first_strip.size());
  std::vector<float> barycenters(first_strip.size());
  without_gil([&] { measure_clusters(view_of(first_strip, offsets, amplitudes), charges, barycenters.data()); });
  return nb::make_tuple(to_numpy(std::move(charges)), to_numpy(std::move(barycenters)));
}

nb::object signal_to_noise(const Calibrations& self, const Given<std::uint32_t>& detids,
                           const Given<std::uint16_t>& first_strip, const Given<std::uint32_t>& offsets,
                           const Given<std::uint8_t>& amplitudes) {
  std::vector<float> ratios(first_strip.size());
  without_gil([&] {
    const ClustersView clusters = view_of(first_strip, offsets, amplitudes);
    const CablingView& cabling = self.conditions->cabling()->host();
    const HostCalibrations& host = self.conditions->host();
    if (detids.size() != ratios.size()) throw ConfigError("the detids do not fit first_strip");
    Range rows{};
    for (std::uint32_t i = 0; i < ratios.size(); ++i) {
      if (i == 0 || detids(i) != detids(i - 1)) {
        rows = rows_of_detid(cabling, detids(i), rows.end);
        if (rows.size() == 0) throw ConfigError(std::to_string(detids(i)) + " is the detid of no cabled module");
      }
      ratios[i] = signal_of(clusters, i, cabling, rows, host.strips.data(), host.weights.data()).over_noise;
    }
  });
  return to_numpy(std::move(ratios));
}

template <class T, auto OfDetid>
nb::object of_each(const Given<std::uint32_t>& detids) {
  std::vector<T> values(detids.size());
  std::ranges::transform(span_of(detids), values.begin(), OfDetid);
  return to_numpy(std::move(values));
}

}  // namespace

void bind_measures(nb::module_& module) {
  module.def("charge_and_barycenter", charge_and_barycenter);
  module.def("strips_of_module", of_each<std::uint16_t, strips_of_module>);
  module.def("thickness_cm", of_each<float, thickness_cm>);
  nb::class_<Calibrations>(module, "Calibrations").def("signal_to_noise", signal_to_noise);
}

}  // namespace stripunpack::python
