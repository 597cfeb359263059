#pragma once

#include "io/raw/byte_source.hpp"
#include "io/raw/edm_objects.hpp"
#include "io/raw/event_file.hpp"

namespace stripunpack {

/// CMSSW's streamer files (`.dat`) of protocol 11. Checksums are verified.
class StreamerFile final : public EventFile {
 public:
  static bool recognises(ByteSource& source);

  StreamerFile(ByteSource source, ReadOptions options);
  std::optional<StoredEvent> next() override;
  std::string describe() const override;

 private:
  struct EventMessage;

  std::optional<EventMessage> next_event_message();
  EventMessage read_event_header(std::uint64_t offset, std::uint32_t bytes);
  void skip_padding();
  void examine(const EventMessage& message);

  ByteSource source_;
  ReadOptions options_;
  std::uint64_t offset_ = 0;
  /// The first event that can be read sets these.
  std::optional<edm::InputTag> tag_;
  bool is_simulated_ = false;
  /// The first event that has the collection sets this.
  bool is_layout_known_ = false;
};

}  // namespace stripunpack
