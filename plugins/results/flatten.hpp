#pragma once

#include <span>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/status.hpp"
#include "pipeline/batch.hpp"
#include "plugins/results/result_file.hpp"

/// Each adds all events of a product to tables. A view of no events still adds the columns. docs/results.md lists them.
namespace stripunpack::flatten {

void events(std::span<const EventId> ids, ResultTable& table);
/// By detid if the cabling is in module order, else by FED and channel.
void digis(const DigisView& digis, ResultTable& table);
void clusters(const ClustersView& clusters, ResultTable& table);
void amplitudes(const ClustersView& clusters, ResultTable& table);
void status(const StatusView& status, ResultTable& table);
void bad_modules(const StatusView& status, ResultTable& table);

}  // namespace stripunpack::flatten
