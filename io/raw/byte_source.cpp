#include "io/raw/byte_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <system_error>

#include "support/errors.hpp"

namespace stripunpack {

bool is_pipe(const std::string& path) {
  std::error_code missing;
  return path == "-" || std::filesystem::is_fifo(path, missing);
}

ByteSource::ByteSource(const std::string& path) : name_(path == "-" ? "standard input" : path) {
  if (!stripunpack::is_pipe(path)) {
    file_ = std::make_shared<const InputFile>(path);
  } else if (path == "-") {
    pipe_.reset(stdin, [](std::FILE*) {});
  } else if (std::FILE* opened = std::fopen(path.c_str(), "rbe")) {
    pipe_.reset(opened, &std::fclose);
  } else {
    throw FileError(fmt::format("{}: cannot open: {}", path, std::generic_category().message(errno)));
  }
}

bool ByteSource::has(std::uint64_t offset, std::uint64_t count) {
  if (file_) return file_->has(offset, count);
  // The buffer grows in steps as bytes arrive, so a damaged size field cannot make it huge.
  constexpr std::uint64_t step = 4U << 20U;
  while (buffer_end() < offset + count && std::feof(pipe_.get()) == 0) {
    const std::size_t before = buffer_.size();
    buffer_.resize(before + std::min(step, offset + count - buffer_end()));
    buffer_.resize(before + std::fread(&buffer_[before], 1, buffer_.size() - before, pipe_.get()));
    if (std::ferror(pipe_.get()) != 0) fail(buffer_end(), "cannot read: " + std::generic_category().message(errno));
  }
  return buffer_end() >= offset + count;
}

std::span<const std::uint8_t> ByteSource::peek(std::uint64_t offset, std::size_t count, std::size_t ahead) {
  if (!has(offset, count)) {
    const std::uint64_t end = file_ ? file_->size() : buffer_end();
    if (end <= offset) return {};
    count = end - offset;
  }
  if (file_ && (offset < buffer_offset_ || offset + count > buffer_end())) {
    buffer_offset_ = offset;
    buffer_.resize(std::min(count + ahead, file_->size() - offset));
    file_->read(offset, buffer_);
  }
  return std::span(buffer_).subspan(offset - buffer_offset_, count);
}

bool ByteSource::has_text(std::uint64_t offset, std::string_view text) {
  return std::ranges::equal(peek(offset, text.size()), text, {}, {},
                            [](char c) { return static_cast<std::uint8_t>(c); });
}

ByteSource::DeferredRead ByteSource::take(std::uint64_t offset, std::size_t count) {
  if (file_) {
    return [file = file_, offset, count](std::span<std::uint8_t> room) {
      file->read(offset, room.first(count));
      return room.first(count);
    };
  }
  const auto taken = std::make_shared<const std::vector<std::uint8_t>>(std::move(buffer_));
  const auto bytes = std::span(*taken).subspan(offset - buffer_offset_, count);
  buffer_.assign(bytes.data() + count, taken->data() + taken->size());
  buffer_offset_ = offset + count;
  return [taken, bytes](std::span<std::uint8_t> room) {
    std::ranges::copy(bytes, room.begin());
    return room.first(bytes.size());
  };
}

std::string ByteSource::place(std::uint64_t offset) const { return fmt::format("{}: offset {}", name_, offset); }

void ByteSource::fail(std::uint64_t offset, std::string_view cause) const {
  throw FileError(fmt::format("{}: {}", place(offset), cause));
}

}  // namespace stripunpack
