#pragma once

#include <span>
#include <string>
#include <vector>

#include "io/raw/event_file.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

/// Writes raw events: in the toy layout if the name ends in `.bin`, else as FRD version 6.
class EventWriter {
 public:
  static bool writes_frd(const std::string& path);

  EventWriter(const std::string& path, bool replace)
      : file_(path, OutputFormat::raw_events, replace), is_frd_(writes_frd(path)) {}

  /// Throws a `ConfigError` for a fragment that FRD cannot frame, or an event number that it cannot keep.
  void write(const EventId& id, std::span<const FedData> feds, bool is_simulated = false);
  /// Renames the finished file from its temporary name to `path`.
  void commit() { file_.commit(); }

 private:
  void write_frd(const EventId& id, std::vector<FedData> feds, bool is_simulated);

  OutputFile file_;
  bool is_frd_;
};

}  // namespace stripunpack
