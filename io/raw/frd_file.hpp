#pragma once

#include "io/raw/byte_source.hpp"
#include "io/raw/event_file.hpp"

namespace stripunpack {

/// FRD with event headers of versions 2 to 6, with or without a file header. Checksums are verified.
class FrdFile final : public EventFile {
 public:
  static bool recognises(ByteSource& source);

  FrdFile(ByteSource source, ReadOptions options);
  std::optional<StoredEvent> next() override;
  std::string describe() const override;

 private:
  void read_file_header();

  ByteSource source_;
  ReadOptions options_;
  std::uint64_t offset_ = 0;
  std::uint64_t events_ = 0;
  unsigned event_version_ = 0;

  /// From the file header; 0 without one.
  unsigned file_version_ = 0;
  std::uint64_t stated_events_ = 0;
  std::uint64_t stated_bytes_ = 0;
};

}  // namespace stripunpack
