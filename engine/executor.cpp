#include "engine/executor.hpp"

#include <algorithm>

#include "cuda_utils/trace.hpp"

namespace stripunpack {

Executor::Executor(const Sequence& sequence, const Stream& stream, StreamWatcher* watcher, Dispatch dispatch)
    : batch_(stream, sequence.state.products.size()), watcher_(watcher), dispatch_(std::move(dispatch)) {
  for (const Member& member : sequence.members) {
    auto* module = member.as<Module>();
    ModuleInstance instance = module == nullptr ? ModuleInstance{} : module->make_instance(stream);
    if (instance.acquire) stages_.push_back({&member, std::move(instance)});
  }
}

template <class Work>
bool Executor::attempt(Work work) noexcept {
  try {
    work();
    return true;
  } catch (...) {
    if (!failure_) failure_ = std::current_exception();
    return false;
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
    if (!batch_.events.empty()) acquire();
  });
}

void Executor::complete(std::function<void()> done) {  // NOLINT(misc-no-recursion): once for each step
  done_ = std::move(done);
  if (!has_queued_work_) return std::exchange(done_, {})();
  if (!batch_.stream().has_gpu()) return resume(nullptr);
  const bool is_watched = attempt([&] {
    watcher_->watch(batch_.stream(), [this](const std::exception_ptr& error) {
      dispatch_ ? dispatch_([this, error] { resume(error); }) : resume(error);
    });
  });
  if (!is_watched) std::exchange(done_, {})();
}

void Executor::resume(const std::exception_ptr& stream_error) {  // NOLINT(misc-no-recursion)
  has_queued_work_ = false;
  const bool has_finished = attempt([&] {
    if (stream_error) std::rethrow_exception(stream_error);
    batch_.stream().select_device();
  });
  if (has_finished) produce();
  if (!failure_ && !batch_.events.empty() && !attempt([&] { acquire(); })) has_queued_work_ = true;
  complete(std::move(done_));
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
      if (AnyProduct* product = batch_.find(index); product != nullptr && !product->is_on_host()) visit(*product);
    }
  };
  const auto is_met = [&](const Need& need) {
    return need.place == Place::device || batch_.find(need.index)->is_on_host();
  };

  for_each_fetched([&](AnyProduct& product) { product.continue_fetch(batch_.stream()); });
  while (acquired_ < stages_.size() && std::ranges::all_of(stages_[acquired_].member->needs, is_met)) {
    const Stage& stage = stages_[acquired_++];
    const TraceRange range(stage.member->section.name.c_str());
    has_queued_work_ = true;
    stage.instance.acquire(batch_);
  }
  for_each_fetched([&](AnyProduct& product) {
    has_queued_work_ = true;
    product.start_fetch(batch_.stream());
  });
}

}  // namespace stripunpack
