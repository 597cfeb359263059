#pragma once

#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace stripunpack {

/// A name under which a file is written until it is complete. Without `commit`, that file is removed.
class PendingFile {
 public:
  /// Refuses a `path` that exists, unless `replace` is set.
  PendingFile(std::string path, bool replace);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::string& path() const { return path_; }
  /// Where to write. This is `path` itself for a device or a pipe, which must not be renamed over.
  const std::string& working_path() const { return working_path_; }
  /// Gives the file its name.
  void commit();

 private:
  std::string path_;
  std::string working_path_;
};

/// Bytes for a file that appears under its name only when complete. Every failure is a `FileError`.
class OutputFile {
 public:
  OutputFile(std::string path, bool replace);

  const std::string& path() const { return pending_.path(); }
  void write(const void* bytes, std::size_t count);
  void write(std::string_view text) { write(text.data(), text.size()); }
  void commit();

 private:
  PendingFile pending_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Throws a `ConfigError` if the output `path` is, by any name, one of `others`, each of which is `what`.
void require_other_file(const std::string& path, std::span<const std::string> others, std::string_view what);

/// Writes to standard output and flushes it. Throws a `FileError` if that fails.
void print(std::string_view text);

}  // namespace stripunpack
