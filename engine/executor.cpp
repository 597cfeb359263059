#include "engine/executor.hpp"

#include <algorithm>

#include "cuda_utils/trace.hpp"

namespace stripunpack {
namespace {

/// Larger products go through the copy engine, which keeps no multiprocessor busy. Its second step hardly counts then.
constexpr std::size_t most_pushed_bytes = std::size_t{4} << 20U;

}  // namespace

Executor::Executor(const Sequence& sequence, const Stream& stream, StreamWatcher* watcher, Dispatch dispatch)
    : batch_(stream, sequence.state.products.size()),
      held_memory_(stream.for_held_memory()),
      wait_(stream),
      watcher_(watcher),
      dispatch_(std::move(dispatch)),
      host_room_(sequence.state.products.size()) {
  for (const Member& member : sequence.members) {
    auto* module = member.as<Module>();
    ModuleInstance instance = module == nullptr ? ModuleInstance{} : module->make_instance(stream);
    if (instance.acquire || instance.produce) stages_.push_back({&member, std::move(instance)});
  }
}

void Executor::begin(const std::function<void(Batch&)>& load, const std::set<std::size_t>& fetched) noexcept {
  fetched_ = &fetched;
  acquired_ = produced_ = 0;
  failure_ = nullptr;
  has_queued_work_ = true;
  attempt([&] {
    batch_.stream().select_device();
    {
      const TraceRange range("source");
      load(batch_);
    }
    // The launches of a larger batch are spread over its events, so a graph would save little.
    if (batch_.events.size() == 1) batch_.stream().timeline()->collect_launches();
    if (!batch_.events.empty()) acquire();
  });
}

/// False if there is nothing to wait for, and so the batch is done.
bool Executor::start_waiting() {
  if (!has_queued_work_) return false;
  if (attempt([&] { wait_.start(); })) return true;
  attempt([&] { batch_.stream().synchronize(); });
  return has_queued_work_ = false;
}

void Executor::complete(std::function<void()> done) {
  if (!batch_.stream().has_gpu()) complete();
  if (!start_waiting()) return done();
  done_ = std::move(done);
  watcher_->watch(wait_, [this] {
    const auto resume = [this] {
      take_step();
      complete(std::move(done_));
    };
    dispatch_ ? dispatch_(resume) : resume();
  });
}

void Executor::complete() {
  while (start_waiting()) {
    while (!wait_.has_ended(Timer::Clock::now())) {
      attempt([&] {
        if (!timer_) timer_ = std::make_unique<Timer>();
        timer_->set(wait_.due());
        timer_->wait();
      });
    }
    take_step();
  }
}

void Executor::take_step() {
  has_queued_work_ = false;
  const bool has_finished = attempt([&] {
    if (wait_.error()) std::rethrow_exception(wait_.error());
    batch_.stream().select_device();
  });
  if (has_finished) produce();
  if (!failure_ && !batch_.events.empty() && !attempt([&] { acquire(); })) has_queued_work_ = true;
}

void Executor::produce() {
  for (; produced_ < acquired_; ++produced_) {
    const Stage& stage = stages_[produced_];
    const TraceRange range(stage.member->section.name.c_str());
    if (stage.instance.produce) attempt([&] { stage.instance.produce(batch_); });
  }
}

void Executor::acquire() {
  const auto for_each_fetched = [&](auto visit) {
    for (const std::size_t index : *fetched_) {
      if (AnyProduct* product = batch_.find(index); product != nullptr && !product->is_on_host())
        visit(*product, host_room_[index]);
    }
  };
  const auto is_met = [&](const Need& need) {
    const AnyProduct* product = batch_.find(need.index);  // the module that gets a missing one names it
    return need.place == Place::device || product == nullptr || product->is_on_host();
  };

  for_each_fetched([&](AnyProduct& product, std::size_t& room) {
    if (const std::size_t bytes = product.continue_fetch(batch_.stream()); bytes > room) room = bytes + (bytes / 4);
  });
  while (acquired_ < stages_.size() && std::ranges::all_of(stages_[acquired_].member->needs, is_met)) {
    const Stage& stage = stages_[acquired_++];
    const TraceRange range(stage.member->section.name.c_str());
    has_queued_work_ = true;
    if (stage.instance.acquire) stage.instance.acquire(batch_);
  }
  Push push(batch_.stream(), held_memory_);
  for_each_fetched([&](AnyProduct& product, std::size_t room) {
    has_queued_work_ = true;
    product.start_fetch(push, room <= most_pushed_bytes ? room : 0);
  });
  push.queue();
}

}  // namespace stripunpack
