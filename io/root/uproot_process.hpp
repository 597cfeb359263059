#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace stripunpack {

/// Where the files are that this library loads or runs.
std::filesystem::path plugin_folder();

/// A Python that runs uproot_server.py, which describes the messages. As a process of its own it serves the program and
/// the Python package alike, and no worker of ours waits for an interpreter's lock. It ends when we do.
class UprootProcess {
 public:
  using Bytes = std::vector<std::uint8_t>;

  /// Starts one, unless this process has one that is alive. Throws a `FileError` that says what is missing.
  static std::shared_ptr<UprootProcess> current();

  explicit UprootProcess(std::string python) : python_(std::move(python)) {}
  ~UprootProcess();
  UprootProcess(const UprootProcess&) = delete;
  UprootProcess& operator=(const UprootProcess&) = delete;

  /// Gives the parts of the answer, or throws its error as a `FileError`. Several threads are served at once.
  std::vector<Bytes> ask(const std::vector<std::string_view>& request);

 private:
  void start();
  std::vector<Bytes> exchange(int socket, const std::vector<std::string_view>& request) const;

  std::string python_;
  pid_t child_ = 0;
  std::vector<int> sockets_;
  std::atomic<bool> has_ended_ = false;

  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<int> idle_sockets_;
};

}  // namespace stripunpack
