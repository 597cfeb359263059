#pragma once

#include <cstdint>
#include <string>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/medians.hpp"
#include "dataformats/status.hpp"

/// One event of a product as lines of text, each of which begins with `number`.
namespace stripunpack::lines {

struct Event {
  std::uint32_t in_batch;
  std::uint64_t number;
};

/// `event fed channel strip adc`
std::string digis(const DigisView& digis, Event event);
/// `event detid strip adc`
std::string module_digis(const DigisView& digis, Event event);
/// `event fed channel action reason`, with channel -1 for a whole FED
std::string status(const StatusView& status, Event event);
/// `event detid pair reason`
std::string bad_modules(const StatusView& status, Event event);
/// `event fed channel apv0 apv1`
std::string medians(const MediansView& medians, Event event);
/// `event detid first_strip adc,adc,...`, and on request the charge and the barycenter's bits in hexadecimal
std::string clusters(const ClustersView& clusters, Event event, bool with_barycenter);

}  // namespace stripunpack::lines
