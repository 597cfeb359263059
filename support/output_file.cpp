#include "support/output_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <system_error>

#include "support/errors.hpp"

namespace stripunpack {
namespace {

[[noreturn]] void cannot_write(std::string_view path) {
  throw FileError(fmt::format("{}: cannot write: {}", path, std::generic_category().message(errno)));
}

}  // namespace

PendingFile::PendingFile(std::string path, bool replace) : path_(std::move(path)), working_path_(path_) {
  std::error_code ignored;
  const auto status = std::filesystem::status(path_, ignored);
  if (std::filesystem::is_directory(status)) throw FileError(path_ + ": is a folder");
  if (std::filesystem::is_other(status)) return;
  if (std::filesystem::exists(status)) {
    if (!replace) throw ConfigError(path_ + " exists; --force (in a pipeline, `force: true`) replaces it");
    if (std::filesystem::is_symlink(path_, ignored)) path_ = std::filesystem::canonical(path_);
  }
  working_path_ = fmt::format("{}.{}.part", path_, ::getpid());
}

PendingFile::~PendingFile() {
  if (working_path_ != path_) std::remove(working_path_.c_str());
}

void PendingFile::commit() {
  if (working_path_ != path_ && std::rename(working_path_.c_str(), path_.c_str()) != 0) cannot_write(path_);
  working_path_ = path_;
}

OutputFile::OutputFile(std::string path, bool replace)
    : pending_(std::move(path), replace), file_(std::fopen(pending_.working_path().c_str(), "wb"), &std::fclose) {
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
  namespace fs = std::filesystem;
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

void print(std::string_view text) {
  if (text.empty()) return;
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    cannot_write("standard output");
  }
}

}  // namespace stripunpack
