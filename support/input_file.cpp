#include "support/input_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace stripunpack {

// O_NONBLOCK keeps the opening of a named pipe from waiting for a writer.
InputFile::InputFile(std::string path)
    : path_(std::move(path)), descriptor_(::open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)) {
  if (descriptor_ < 0) {
    throw FileError(fmt::format("{}: cannot open: {}", path_, std::generic_category().message(errno)));
  }
  struct stat facts{};
  if (::fstat(descriptor_, &facts) != 0 || !S_ISREG(facts.st_mode)) {
    ::close(descriptor_);
    throw FileError(fmt::format("{}: is {}", path_, S_ISDIR(facts.st_mode) ? "a folder" : "not a regular file"));
  }
  size_ = static_cast<std::uint64_t>(facts.st_size);
}

InputFile::~InputFile() { ::close(descriptor_); }

bool InputFile::starts_with(std::string_view magic) const {
  if (!has(0, magic.size())) return false;
  std::string start(magic.size(), '\0');
  read(0, {reinterpret_cast<std::uint8_t*>(start.data()), start.size()});
  return start == magic;
}

void InputFile::read(std::uint64_t offset, std::span<std::uint8_t> bytes) const {
  while (!bytes.empty()) {
    const ssize_t got = ::pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail(offset, "cannot read: " + std::generic_category().message(errno));
    if (got == 0) throw CutFile(describe(offset, "the file is cut short"));
    bytes = bytes.subspan(static_cast<std::size_t>(got));
    offset += static_cast<std::uint64_t>(got);
  }
}

void InputFile::fail(std::uint64_t offset, std::string_view cause) const { throw FileError(describe(offset, cause)); }

std::string InputFile::describe(std::uint64_t offset, std::string_view cause) const {
  return fmt::format("{}: offset {}: {}", path_, offset, cause);
}

}  // namespace stripunpack
