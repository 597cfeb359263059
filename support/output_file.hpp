#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace stripunpack {

enum class OutputFormat : std::uint8_t { raw_events, hdf5, root, json, html, csv };

/// Throws a `ConfigError` for the name `-`, and for an extension that stands for another format. One that stands for
/// none will do for all.
void require_output_name(const std::string& path, OutputFormat format);

/// A name that no other writer has, under which a file is written until it is complete. Without `commit`, that file is
/// removed.
class PendingFile {
 public:
  /// Refuses a `path` that does not fit the `format`, and one that exists unless `replace` is set.
  PendingFile(std::string path, OutputFormat format, bool replace);
  ~PendingFile();
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const std::string& path() const { return path_; }
  /// Where to write. This is `path` itself for a device or a pipe, which must not be renamed over.
  const std::string& working_path() const { return working_path_; }
  /// Removes the file that was to be replaced, so that `commit` replaces none.
  void remove_old();
  /// Gives the file its name. Without `replace`, throws a `ConfigError` if another file has taken that meanwhile.
  void commit();

 private:
  std::string path_;
  std::string working_path_;
  bool replace_;
};

/// Bytes for a file that appears under its name only when complete. A failure to write is a `FileError`.
class OutputFile {
 public:
  OutputFile(std::string path, OutputFormat format, bool replace);

  const std::string& path() const { return pending_.path(); }
  void write(const void* bytes, std::size_t count);
  void write(std::string_view text) { write(text.data(), text.size()); }
  void remove_old() { pending_.remove_old(); }
  void commit();

 private:
  PendingFile pending_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

/// Throws a `ConfigError` if the output `path` is, by any name, one of `others`, each of which is `what`.
void require_other_file(const std::string& path, std::span<const std::string> others, std::string_view what);

/// Keeps the numbers of closed standard streams from going to files, which would then get what is printed or logged.
/// To read or write those streams still fails.
void reserve_standard_streams();

/// Writes to standard output and flushes it. Throws a `FileError` if that fails.
void print(std::string_view text);

}  // namespace stripunpack
