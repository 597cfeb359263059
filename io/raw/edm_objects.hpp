#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "io/raw/event_file.hpp"
#include "support/object_reader.hpp"

/// CMSSW's objects, as its ROOT files and its streamer files both store them.
namespace stripunpack::edm {

/// A sound file stores a class in a way that we do not read. The first event that can be read shows that for the
/// whole file, which is then refused.
class UnknownLayout : public FileError {
 public:
  UnknownLayout(std::string_view place, std::string_view name, std::string_view how = "a layout");
};

/// Calls `read` on bytes that are known to be as they were written, so that it can only fail on their layout.
template <class Read>
auto require_known_layout(std::string_view place, std::string_view name, Read read) {
  try {
    return read();
  } catch (const UnknownLayout&) {
    throw;
  } catch (const FileError&) {
    throw UnknownLayout(place, name);
  }
}

/// Steps over the version of the class `name`, and gives it. Throws an `UnknownLayout` unless it is among the `known`.
std::uint16_t read_version(ObjectReader& reader, std::string_view name, std::initializer_list<std::uint16_t> known);

/// The bytes of a `FEDRawDataCollection`: a size and that many bytes for each FED id from 0 on.
struct FedSlots {
  std::uint32_t count;
  ObjectReader column;
};
/// Steps over a `FEDRawDataCollection`, and checks its layout.
FedSlots open_collection(ObjectReader reader);
/// The FEDs point into the reader's bytes.
std::vector<FedData> read_feds(FedSlots slots);

struct Auxiliary {
  EventId id;
  bool is_simulated;
};
/// Reads the members of an `EventAuxiliary`.
Auxiliary read_auxiliary(ObjectReader members);

/// The name of a collection within its file.
struct InputTag {
  std::string label;
  std::string instance;
  std::string process;

  /// As CMSSW writes it: `label:instance:process`.
  std::string text() const { return label + ':' + instance + ':' + process; }
  bool operator==(const InputTag&) const = default;
};

/// Returns the tag that the user's `label` matches. Throws a `ConfigError` that lists the `tags` if none or several
/// match, and a `FileError` if there are no tags; `has_newer_product` says that a `RawDataBuffer` was seen.
InputTag choose_collection(std::span<const InputTag> tags, const std::string& label, const std::string& file,
                           bool has_newer_product);

}  // namespace stripunpack::edm
