#include "pipeline/progress.hpp"

#include <unistd.h>

#include <cstdio>

namespace stripunpack {
namespace {

constexpr const char* clear_line = "\033[K";

}  // namespace

Progress::~Progress() {
  if (is_shown_) std::fputs(clear_line, stderr);
}

double Progress::seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

void Progress::show(std::uint64_t events) {
  if (seconds() < 1 || ::isatty(STDERR_FILENO) == 0) return;
  // The cursor goes back to the start, so that a log message overwrites the line.
  const auto count = static_cast<double>(events);
  std::fprintf(stderr, "%s%.0f events, %.0f a second\r", clear_line, count, count / seconds());
  is_shown_ = true;
}

}  // namespace stripunpack
