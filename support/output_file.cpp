#include "support/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <random>
#include <system_error>
#include <utility>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(std::string_view path) {
  throw FileError(fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
}

/// Where a link leads, even if no file is there yet.
std::string follow_links(fs::path path) {
  std::error_code no_link;
  for (fs::path target; !(target = fs::read_symlink(path, no_link)).empty();) path = path.parent_path() / target;
  return path;
}

/// Like `rename`, but fails with EEXIST if `to` exists. Each of the three ways tests and takes the name in one step.
/// NFS lacks the first, and many FUSE file systems also the second. The last shows an empty file for a moment.
bool rename_to_free_name(const char* from, const char* to) {
  if (::renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0) return true;
  // NFS can report a link as failed that it has made.
  if (std::error_code ignored; ::link(from, to) == 0 || fs::equivalent(from, to, ignored)) {
    ::unlink(from);
    return true;
  }
  const int placeholder = ::open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (placeholder < 0) return false;
  ::close(placeholder);
  if (std::rename(from, to) == 0) return true;
  const int cause = errno;
  ::unlink(to);
  errno = cause;
  return false;
}

}  // namespace

PendingFile::PendingFile(std::string path, OutputFormat format, bool replace)
    : path_(std::move(path)), working_path_(path_), replace_(replace) {
  require_output_name(path_, format);
  reserve_standard_streams();
  std::error_code problem;
  const auto status = fs::status(path_, problem);
  if (!fs::status_known(status)) throw FileError(fmt::format("{}: cannot write: {}", path_, problem.message()));
  if (fs::is_directory(status)) throw FileError(path_ + ": is a folder");
  if (fs::is_other(status)) return;
  if (fs::exists(status) && !replace)
    throw ConfigError(path_ + " exists; --force (in a pipeline, `force: true`) replaces it");
  path_ = follow_links(path_);
  // Threads share a process id, and so may jobs on other machines or in containers.
  working_path_ = fmt::format("{}.{:08x}.{}.part", path_, std::random_device()(), ::getpid());
}

PendingFile::~PendingFile() {
  if (working_path_ != path_) std::remove(working_path_.c_str());
}

void PendingFile::remove_old() {
  if (working_path_ == path_ || !std::exchange(replace_, false)) return;
  if (::unlink(path_.c_str()) != 0 && errno != ENOENT) cannot_write(path_);
}

void PendingFile::commit() {
  if (working_path_ == path_) return;
  const char* from = working_path_.c_str();
  if (!(replace_ ? std::rename(from, path_.c_str()) == 0 : rename_to_free_name(from, path_.c_str()))) {
    if (errno != EEXIST) cannot_write(path_);
    throw ConfigError(path_ + " exists now, though not when this job began, and is kept; give each job its own name");
  }
  working_path_ = path_;
}

OutputFile::OutputFile(std::string path, OutputFormat format, bool replace)
    : pending_(std::move(path), format, replace),
      file_(std::fopen(pending_.working_path().c_str(), "wb"), &std::fclose) {
  if (!file_) cannot_write(pending_.path());
}

void OutputFile::write(const void* bytes, std::size_t count) {
  if (count != 0 && std::fwrite(bytes, 1, count, file_.get()) != count) cannot_write(path());
}

void OutputFile::commit() {
  if (std::fclose(file_.release()) != 0) cannot_write(path());
  pending_.commit();
}

void require_other_file(const std::string& path, std::span<const std::string> others, std::string_view what) {
  std::error_code ignored;
  if (path.empty() || fs::is_other(path, ignored)) return;
  const auto resolved = [&](const std::string& name) {
    return fs::weakly_canonical(fs::absolute(name, ignored), ignored);
  };
  const fs::path output = resolved(path);
  for (const std::string& other : others) {
    if (fs::equivalent(path, other, ignored) || (!output.empty() && resolved(other) == output))
      throw ConfigError(fmt::format("{} is also {}; give this output another name", path, what));
  }
}

void reserve_standard_streams() {
  // Each takes the lowest free number.
  int descriptor = 0;
  while (descriptor >= 0 && descriptor <= STDERR_FILENO) descriptor = ::open("/", O_PATH | O_CLOEXEC);
  if (descriptor >= 0) ::close(descriptor);
}

void print(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    cannot_write("standard output");
  }
}

}  // namespace stripunpack
