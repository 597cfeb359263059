#include "support/interruption.hpp"

#include <atomic>
#include <csignal>

namespace stripunpack {
namespace {

std::atomic<int> caught = 0;
static_assert(decltype(caught)::is_always_lock_free, "a signal handler may use nothing else");

}  // namespace

void catch_signals() {
  struct sigaction once{};
  once.sa_handler = [](int signal) { caught = signal; };
  once.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) ::sigaction(signal, &once, nullptr);
}

void throw_if_interrupted() {
  const int signal = caught;
  if (signal != 0)
    throw Interrupted(static_cast<ExitStatus>(128 + signal),
                      signal == SIGINT ? "interrupted by SIGINT" : "interrupted by SIGTERM");
}

}  // namespace stripunpack
