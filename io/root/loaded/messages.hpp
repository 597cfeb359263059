#pragma once

#include <string>
#include <string_view>

namespace stripunpack {

/// While this object exists, ROOT prints nothing on its thread. ROOT's first error is kept, to be quoted in ours.
class RootMessages {
 public:
  /// Installs our error handler. A host program that uses ROOT itself still gets its own messages.
  static void install();

  RootMessages();
  ~RootMessages();
  RootMessages(const RootMessages&) = delete;
  RootMessages& operator=(const RootMessages&) = delete;

  bool has_error() const { return !error_.empty(); }
  /// Throws a `FileError` with what ROOT has said.
  [[noreturn]] void fail(std::string_view place, std::string_view problem) const;

 private:
  mutable std::string error_;  ///< ROOT's handler writes it
  std::string* outer_;
};

}  // namespace stripunpack
