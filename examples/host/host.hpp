#pragma once

#include <stripunpack/embed.hpp>

#include <atomic>
#include <cstddef>
#include <functional>
#include <latch>
#include <vector>

#include "task_queue.hpp"

namespace api = stripunpack::api;

/// A small framework. Like CMSSW it has a slot for each event in flight, and no thread of it waits for the GPU:
/// a task acquires and ends, and the callback enqueues the task that produces.
class Host {
 public:
  /// The events of a call.
  using Source = std::function<std::span<const std::span<const api::Fed>>(std::size_t call)>;
  /// Several threads call it at once.
  using Sink = std::function<void(std::size_t call, const api::Result&)>;

  Host(const api::Context& context, const api::Steps& steps, std::size_t slots);

  /// Returns how many calls have failed. Each is reported, and the others go on.
  std::size_t run(std::size_t calls, const api::Request& request, const Source& source, const Sink& sink);

 private:
  struct Job {
    std::size_t calls;
    const api::Request& request;
    const Source& source;
    const Sink& sink;
    std::latch busy_slots;
    std::atomic<std::size_t> next = 0;
    std::atomic<std::size_t> failures = 0;
  };

  void acquire(Job& job, api::Processor& slot);
  void produce(Job& job, api::Processor& slot, std::size_t call);

  std::vector<api::Processor> slots_;
  TaskQueue tasks_;
};
