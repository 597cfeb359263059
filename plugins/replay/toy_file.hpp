#pragma once

#include <memory>
#include <vector>

#include "plugins/replay/event_file.hpp"
#include "support/input_file.hpp"

namespace stripunpack {

/// The layout of strip-cluster-toy: a marker before each event, and a size and an id before each FED. It has no event
/// ids, so all are 0.
class ToyFile final : public EventFile {
 public:
  static constexpr std::uint64_t event_marker = ~std::uint64_t{0};
  static constexpr std::uint64_t fed_header_bytes = sizeof(std::uint64_t) + sizeof(std::int32_t);

  static bool recognises(const InputFile& file);

  explicit ToyFile(std::shared_ptr<const InputFile> file) : file_(std::move(file)) {}
  std::optional<StoredEvent> next() override;

 private:
  std::uint64_t word_at(std::uint64_t offset);

  std::shared_ptr<const InputFile> file_;
  std::uint64_t offset_ = 0;
  /// An event's end is found only by going from size to size, so the file is read ahead.
  std::vector<std::uint8_t> window_;
  std::uint64_t window_offset_ = 0;
};

}  // namespace stripunpack
