#include <algorithm>
#include <functional>

#include "plugins/cluster/reference/module_clusters.hpp"

namespace stripunpack::reference {
namespace {

std::vector<Digi> clean_apv(std::vector<Digi> apv) {
  if (apv.size() <= 64) return apv;
  std::vector<Digi> ranked = apv;
  std::ranges::sort(ranked, std::greater(), &Digi::adc);
  if (ranked[64].adc == 0) return apv;
  const double median = (ranked[63].adc + ranked[64].adc) / 2.0;
  const bool is_8_bit = ranked[0].adc <= 255;

  std::erase_if(apv, [&](const Digi& digi) { return digi.adc <= median; });
  for (Digi& digi : apv) {
    if (!is_8_bit || digi.adc < 254) digi.adc = static_cast<std::uint16_t>(digi.adc - median);
  }
  return apv;
}

}  // namespace

std::vector<Digi> without_shots(std::span<const Digi> digis) {
  std::vector<Digi> cleaned;
  for (auto first = digis.begin(); first != digis.end();) {
    const auto last = std::find_if(first, digis.end(), [&](const Digi& digi) {
      return digi.strip / strips_per_apv != first->strip / strips_per_apv;
    });
    for (const Digi& digi : clean_apv({first, last})) cleaned.push_back(digi);
    first = last;
  }
  return cleaned;
}

}  // namespace stripunpack::reference
