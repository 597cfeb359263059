#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "support/errors.hpp"

namespace stripunpack {

inline bool is_url(const std::string& path) { return path.find("://") != std::string::npos; }

/// A read has met the end of the file. After a check of `has`, the file was cut while it was open.
class CutFile : public FileError {
 public:
  using FileError::FileError;
};

/// A regular file that any number of threads read at offsets of their own. Every failure is a `FileError`.
class InputFile {
 public:
  explicit InputFile(std::string path);
  ~InputFile();
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  const std::string& path() const { return path_; }
  /// The size when the file was opened.
  std::uint64_t size() const { return size_; }
  /// Whether `count` bytes exist from `offset` on.
  bool has(std::uint64_t offset, std::uint64_t count) const { return offset <= size_ && count <= size_ - offset; }
  bool starts_with(std::string_view magic) const;

  /// Fills all of `bytes`.
  void read(std::uint64_t offset, std::span<std::uint8_t> bytes) const;

  template <class T>
  T read(std::uint64_t offset) const {
    T value;
    read(offset, {reinterpret_cast<std::uint8_t*>(&value), sizeof value});
    return value;
  }

  /// Throws an error that names this file, the offset and the cause.
  [[noreturn]] void fail(std::uint64_t offset, std::string_view cause) const;

 private:
  std::string describe(std::uint64_t offset, std::string_view cause) const;

  std::string path_;
  int descriptor_;
  std::uint64_t size_ = 0;
};

}  // namespace stripunpack
