#pragma once

#include <cstdint>
#include <cstdio>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/bytes.hpp"
#include "support/input_file.hpp"

namespace stripunpack {

/// A file or a pipe that one thread goes through from its start to its end. Every failure is a `FileError`.
class ByteSource {
 public:
  /// Copies the bytes to the start of `room`, and returns that part. Any thread may call it, at any later time.
  using DeferredRead = std::function<std::span<std::uint8_t>(std::span<std::uint8_t> room)>;

  /// `-` is standard input.
  explicit ByteSource(const std::string& path);

  const std::string& name() const { return name_; }
  bool is_pipe() const { return !file_; }
  /// Whether `count` bytes exist from `offset` on. To find out, a pipe is read up to there.
  bool has(std::uint64_t offset, std::uint64_t count);
  /// Returns up to `count` bytes, valid until the next call. Of a file, `ahead` more are buffered for later calls.
  std::span<const std::uint8_t> peek(std::uint64_t offset, std::size_t count, std::size_t ahead = 0);
  bool has_text(std::uint64_t offset, std::string_view text);
  /// Returns a function that reads these bytes, which must exist. Those of a file are not read until it is called.
  /// After this, the caller must not ask for any byte before their end, because a pipe's are no longer kept.
  DeferredRead take(std::uint64_t offset, std::size_t count);

  /// Names the source and an offset, to begin a message with.
  std::string place(std::uint64_t offset) const;
  [[noreturn]] void fail(std::uint64_t offset, std::string_view cause) const;

 private:
  std::uint64_t buffer_end() const { return buffer_offset_ + buffer_.size(); }

  std::string name_;
  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<std::FILE> pipe_;
  std::vector<std::uint8_t> buffer_;
  std::uint64_t buffer_offset_ = 0;
};

/// Whether `path` is standard input or a named pipe, which can be read only once.
bool is_pipe(const std::string& path);

}  // namespace stripunpack
