#pragma once

#include <cstdint>
#include <string>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/table.hpp"

/// One event of a batch as lines of text, each of which begins with `number`.
namespace stripunpack::lines {

/// The columns of each row, with names in place of codes.
std::string of_table(const Table& table, std::uint32_t event, std::uint64_t number);
/// `event fed channel strip adc`, in the order of the FEDs whatever the cabling.
std::string digis(const DigisView& digis, std::uint32_t event, std::uint64_t number);
/// `event detid first_strip adc,adc,...`, and on request the charge and the barycenter's bits in hexadecimal.
std::string clusters(const ClustersView& clusters, std::uint32_t event, std::uint64_t number, bool with_barycenter);

}  // namespace stripunpack::lines
