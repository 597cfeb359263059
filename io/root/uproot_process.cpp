#include "io/root/uproot_process.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <thread>

#include "io/root/root_io.hpp"
#include "support/errors.hpp"
#include "support/process_local.hpp"

namespace stripunpack {
namespace {

/// It is never destroyed, as other threads may still read at the end of the process.
struct Current {
  std::mutex mutex;
  std::string python = "python3";
  std::shared_ptr<UprootProcess> process;

  static Current& get() {
    static auto* const current = new Current;
    return *current;
  }
};

/// Repeats `transfer`, which is `send` or `recv`, until all bytes have gone through. False if the other end has closed.
template <class Transfer, class Byte>
bool transfer_all(Transfer transfer, int socket, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    bytes = bytes.subspan(count);
  }
  return true;
}

/// Runs the command in a process group of its own, so that Ctrl-C leaves it to finish our reads. It gets the `sockets`
/// as the descriptors from `first` on. Returns an error number.
int spawn(pid_t& child, std::vector<std::string> command, std::span<const int> sockets, int first) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t actions;
  ::posix_spawn_file_actions_init(&actions);
  for (const int socket : sockets) ::posix_spawn_file_actions_adddup2(&actions, socket, first++);
  ::posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  ::posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  ::posix_spawnattr_init(&attributes);
  ::posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int error = ::posix_spawnp(&child, words[0], &actions, &attributes, words.data(), environ);
  ::posix_spawnattr_destroy(&attributes);
  ::posix_spawn_file_actions_destroy(&actions);
  return error;
}

}  // namespace

std::filesystem::path plugin_folder() {
  static const char in_this_library = 0;
  Dl_info self{};
  ::dladdr(&in_this_library, &self);
  return std::filesystem::path(self.dli_fname).replace_filename("stripunpack");
}

void offer_uproot_python(const std::string& program) {
  const std::scoped_lock lock(Current::get().mutex);
  Current::get().python = program;
}

std::shared_ptr<UprootProcess> UprootProcess::current() {
  auto& [mutex, python, process] = Current::get();
  const std::scoped_lock lock(mutex);
  if (!process || std::get_deleter<DeleteUnlessForked>(process)->is_forked() || process->has_ended_) {
    const char* named = std::getenv("STRIPUNPACK_PYTHON");  // NOLINT(concurrency-mt-unsafe): we never set one
    std::shared_ptr<UprootProcess> made(new UprootProcess(named == nullptr || *named == 0 ? python : named),
                                        DeleteUnlessForked{});
    made->start();
    process = std::move(made);
  }
  return process;
}

void UprootProcess::start() {
  const unsigned count = std::clamp(std::thread::hardware_concurrency(), 2U, 32U);
  std::vector<int> far_ends;
  int error = 0;
  while (error == 0 && sockets_.size() < count) {
    int ends[2];
    if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
      error = errno;
    } else {
      sockets_.push_back(ends[0]);
      far_ends.push_back(ends[1]);
    }
  }
  if (error == 0) {
    const int first = std::ranges::max(far_ends) + 1;
    error = spawn(child_, {python_, plugin_folder() / "uproot_server.py", std::to_string(first), std::to_string(count)},
                  far_ends, first);
  }
  for (const int end : far_ends) ::close(end);
  if (error != 0) {
    throw FileError(fmt::format("cannot start {}: {} (STRIPUNPACK_PYTHON names another)", python_,
                                std::generic_category().message(error)));
  }
  idle_sockets_ = sockets_;
  ask({"start"});
}

UprootProcess::~UprootProcess() {
  for (const int socket : sockets_) {
    ::shutdown(socket, SHUT_RDWR);  // also for our children of `fork`
    ::close(socket);
  }
  if (child_ != 0) ::waitpid(child_, nullptr, 0);
}

std::vector<UprootProcess::Bytes> UprootProcess::exchange(int socket,
                                                          const std::vector<std::string_view>& request) const {
  const auto check = [&](bool is_alive) {
    if (!is_alive) throw FileError(python_ + ", which runs uproot for us, has ended");
  };
  const auto send_number = [&](std::uint64_t number) {
    check(transfer_all(::send, socket, std::as_bytes(std::span(&number, 1))));
  };
  const auto receive_number = [&] {
    std::uint64_t number = 0;
    check(transfer_all(::recv, socket, std::as_writable_bytes(std::span(&number, 1))));
    return number;
  };
  send_number(request.size());
  for (const std::string_view part : request) {
    send_number(part.size());
    check(transfer_all(::send, socket, std::span(part)));
  }
  std::vector<Bytes> answer(receive_number());
  for (Bytes& part : answer) {
    part.resize(receive_number());
    check(transfer_all(::recv, socket, std::span(part)));
  }
  return answer;
}

std::vector<UprootProcess::Bytes> UprootProcess::ask(const std::vector<std::string_view>& request) {
  std::unique_lock lock(mutex_);
  returned_.wait(lock, [&] { return !idle_sockets_.empty(); });
  const int socket = idle_sockets_.back();
  idle_sockets_.pop_back();
  lock.unlock();
  const auto give_back = [&] {
    const std::scoped_lock again(mutex_);
    idle_sockets_.push_back(socket);
    returned_.notify_one();
  };
  std::vector<Bytes> answer;
  try {
    answer = exchange(socket, request);
  } catch (...) {
    has_ended_ = true;
    ::shutdown(socket, SHUT_RDWR);  // half a message may be left in it
    give_back();
    throw;
  }
  give_back();
  const Bytes error = std::move(answer.back());
  answer.pop_back();
  if (!error.empty()) throw FileError({error.begin(), error.end()});
  return answer;
}

}  // namespace stripunpack
