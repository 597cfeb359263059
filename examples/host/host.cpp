#include "host.hpp"

#include <iostream>
#include <syncstream>

Host::Host(const api::Context& context, const api::Steps& steps, std::size_t slots) {
  while (slots_.size() < slots) slots_.emplace_back(context, steps);
}

std::size_t Host::run(std::size_t calls, const api::Request& request, const Source& source, const Sink& sink) {
  Job job{calls, request, source, sink, std::latch(std::ssize(slots_))};
  for (api::Processor& slot : slots_) tasks_.enqueue([&] { acquire(job, slot); });
  job.busy_slots.wait();
  return job.failures;
}

void Host::acquire(Job& job, api::Processor& slot) {
  const std::size_t call = job.next++;
  if (call >= job.calls) {
    job.busy_slots.count_down();
    return;
  }
  slot.acquire(job.source(call), job.request, [this, &job, &slot, call](const std::exception_ptr& /*failure*/) {
    tasks_.enqueue([this, &job, &slot, call] { produce(job, slot, call); });
  });
}

void Host::produce(Job& job, api::Processor& slot, std::size_t call) {
  try {
    job.sink(call, slot.produce());
  } catch (const std::exception& failure) {
    std::osyncstream(std::cerr) << "call " << call << " has failed: " << failure.what() << '\n';
    ++job.failures;
  }
  acquire(job, slot);
}
