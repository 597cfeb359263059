#pragma once

#include <chrono>
#include <cstdint>

namespace stripunpack {

/// A line on standard error that shows how far a long job has come. It is silent unless that is a terminal.
class Progress {
 public:
  Progress() = default;
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(std::uint64_t events);

 private:
  double seconds() const;

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  bool is_shown_ = false;
};

}  // namespace stripunpack
