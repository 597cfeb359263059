#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdio>

namespace stripunpack {

/// A line on standard error that shows how far a long job has come. It is silent unless that is a terminal.
class Progress {
 public:
  Progress() = default;
  ~Progress() {
    if (is_shown_) std::fputs(clear_line, stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::uint64_t events) {
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
    if (seconds < 1 || ::isatty(STDERR_FILENO) == 0) return;
    // The cursor goes back to the start, so that a log message overwrites the line.
    const auto count = static_cast<double>(events);
    std::fprintf(stderr, "%s%.0f events, %.0f a second\r", clear_line, count, count / seconds);
    is_shown_ = true;
  }

 private:
  static constexpr const char* clear_line = "\033[K";

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_shown_ = false;
};

}  // namespace stripunpack
