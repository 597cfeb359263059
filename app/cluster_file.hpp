#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "dataformats/cluster_pairs.hpp"
#include "dataformats/event_id.hpp"

namespace stripunpack {

struct ClusterEvent {
  /// Its `index` rises through a file. Where the stored one does not, as after a merge, it is the place in the file.
  EventId id;
  std::vector<LoneCluster> clusters;
};

/// Reads clusters event by event. Every failure is a `FileError`.
class ClusterFile {
 public:
  virtual ~ClusterFile() = default;
  /// Those of all events. Text has none: it gives only an index, and leaves out the events without clusters.
  virtual const std::vector<EventId>* ids() const = 0;
  virtual std::optional<ClusterEvent> next() = 0;
  /// Makes `next` go on at this place among the `ids`. Text has none.
  virtual void seek(std::size_t /*place*/) {}
};

/// Opens a result file, or the text of `dump clusters`, which may be compressed with gzip or come from a pipe.
std::unique_ptr<ClusterFile> open_clusters(const std::string& path);

}  // namespace stripunpack
