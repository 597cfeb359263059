#pragma once

#include "io/raw/byte_source.hpp"
#include "io/raw/event_file.hpp"

namespace stripunpack {

/// The layout of strip-cluster-toy: a marker before each event, and a size and an id before each FED. It has no event
/// ids, so all are 0.
class ToyFile final : public EventFile {
 public:
  static constexpr std::uint64_t event_marker = ~std::uint64_t{0};
  static constexpr std::uint64_t fed_header_bytes = sizeof(std::uint64_t) + sizeof(std::int32_t);

  static bool recognises(ByteSource& source);

  ToyFile(ByteSource source, ReadOptions options) : source_(std::move(source)), options_(std::move(options)) {}
  std::optional<StoredEvent> next() override;
  std::string describe() const override { return "toy layout"; }

 private:
  ByteSource source_;
  ReadOptions options_;
  std::uint64_t offset_ = 0;
};

}  // namespace stripunpack
