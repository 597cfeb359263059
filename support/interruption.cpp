#include "support/interruption.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>

namespace stripunpack {
namespace {

struct Signal {
  int number;
  const char* name;
  /// Someone sends it to stop the job, and again to insist. The others repeat by themselves: a hang-up comes from both
  /// the shell and the kernel, and SIGXCPU every second.
  bool is_request;
};

constexpr auto signals = std::to_array<Signal>(
    {{SIGINT, "SIGINT", true}, {SIGTERM, "SIGTERM", true}, {SIGHUP, "SIGHUP", false}, {SIGXCPU, "SIGXCPU", false}});

std::atomic<int> caught = 0;
static_assert(decltype(caught)::is_always_lock_free, "a signal handler may use nothing else");

void note_first(int number) {
  int none = 0;
  caught.compare_exchange_strong(none, number);
}

}  // namespace

void catch_signals() {
  for (const Signal& signal : signals) {
    struct sigaction action{};
    ::sigaction(signal.number, nullptr, &action);
    if (action.sa_handler == SIG_IGN && !signal.is_request) continue;
    action.sa_handler = note_first;
    action.sa_flags = signal.is_request ? SA_RESETHAND | SA_RESTART : SA_RESTART;
    ::sigaction(signal.number, &action, nullptr);
  }
}

void throw_if_interrupted() {
  const int number = caught;
  if (number == 0) return;
  throw Interrupted(static_cast<ExitStatus>(128 + number),
                    std::string("interrupted by ") + std::ranges::find(signals, number, &Signal::number)->name);
}

}  // namespace stripunpack
