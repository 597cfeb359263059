#include "pipeline/lane.hpp"

#include <algorithm>

#include "cuda_utils/trace.hpp"

namespace stripunpack {

Lane::Lane(Batch batch, std::vector<Stage> stages, std::vector<std::size_t> host_products)
    : batch_(std::move(batch)), stages_(std::move(stages)), host_products_(std::move(host_products)) {}

void Lane::load(const Source::Claim& claim) {
  const TraceRange range("source");
  next_ = 0;
  to_produce_.clear();
  claim.load(batch_);
}

bool Lane::advance() {
  if (batch_.events.empty()) return false;
  for (const std::size_t index : host_products_) {
    if (AnyProduct* product = batch_.find(index)) product->continue_fetch(batch_.stream());
  }
  produce();
  for (; next_ < stages_.size() && is_ready(stages_[next_]); ++next_) {
    const TraceRange range(stages_[next_].name.c_str());
    stages_[next_].module->acquire(batch_);
    to_produce_.push_back(&stages_[next_]);
  }
  if (start_fetches() || !to_produce_.empty()) return true;
  if (next_ < stages_.size()) throw std::logic_error(stages_[next_].name + " waits for a product that was never put");
  return false;
}

bool Lane::is_ready(const Stage& stage) {
  return std::ranges::all_of(stage.needs, [&](const Need& need) {
    const AnyProduct* product = batch_.find(need.index);
    return product != nullptr && (need.place == Place::device || product->is_on_host());
  });
}

void Lane::produce() {
  std::erase_if(to_produce_, [&](Stage* stage) {
    const TraceRange range(stage->name.c_str());
    return stage->module->produce(batch_) == Module::Next::done;
  });
}

bool Lane::start_fetches() {
  bool any = false;
  for (const std::size_t index : host_products_) {
    AnyProduct* product = batch_.find(index);
    if (product == nullptr || product->is_on_host()) continue;
    product->start_fetch(batch_.stream());
    any = true;
  }
  return any;
}

}  // namespace stripunpack
