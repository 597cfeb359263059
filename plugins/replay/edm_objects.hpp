#pragma once

#include <span>
#include <string>
#include <vector>

#include "plugins/replay/event_file.hpp"
#include "support/object_reader.hpp"

/// CMSSW's objects, as its ROOT files and its streamer files both store them.
namespace stripunpack::edm {

/// Steps over a `FEDRawDataCollection`. The FEDs lie in the reader's bytes.
std::vector<FedData> read_collection(ObjectReader& reader);

struct Auxiliary {
  EventId id;
  bool is_simulated;
};
/// Reads the members of an `EventAuxiliary`.
Auxiliary read_auxiliary(ObjectReader members);

/// What tells the collections of a file apart.
struct Tag {
  std::string label;
  std::string instance;
  std::string process;

  /// As CMSSW writes it: `label:instance:process`.
  std::string text() const { return label + ':' + instance + ':' + process; }
  bool operator==(const Tag&) const = default;
};

/// The one of `tags` that the user's `label` means. Throws a `ConfigError` that lists them if it is none or several,
/// and a `FileError` if there are none; `has_newer_product` says that a `RawDataBuffer` was seen.
Tag choose_collection(std::span<const Tag> tags, const std::string& label, const std::string& file,
                      bool has_newer_product);

}  // namespace stripunpack::edm
