#pragma once

#include <memory>

#include "plugins/replay/event_file.hpp"
#include "support/input_file.hpp"

namespace stripunpack {

/// FRD with event headers of version 5 or 6, with or without a file header. Checksums are verified.
class FrdFile final : public EventFile {
 public:
  static bool recognises(const InputFile& file);

  explicit FrdFile(std::shared_ptr<const InputFile> file);
  std::optional<StoredEvent> next() override;

 private:
  std::shared_ptr<const InputFile> file_;
  std::uint64_t offset_;
};

}  // namespace stripunpack
