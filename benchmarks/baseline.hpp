#pragma once

#include <memory>

#include "dataformats/raw_event.hpp"
#include "pipeline/component.hpp"
#include "plugins/conditions/conditions_store.hpp"
#include "plugins/unpack/cpu/locate.hpp"

namespace stripunpack::bench {

/// Queues a kernel in which a thread decodes a channel. `locs` are on the host.
Digis decode_by_threads(RawEvent& raw, ChannelLocs& locs, const Stream& stream);

/// The conventional design, with all the help that our parts can give it: the host parses with the `cpu` back end, on
/// all threads, and uploads the bytes and the `ChannelLocs` in one pinned copy each.
class BaselineUnpack final : public Producer {
 public:
  void start(Job& job) override {
    raw_ = job.consumes<RawEvent>("", "source", Place::host);
    digis_ = job.produces<Digis>();
    status_ = job.produces<Status>();
    const ConditionsStore* store = ConditionsStore::of(job);
    cabling_ = store == nullptr ? Cabling::in_fed_order(job.context().make_stream()) : store->for_all_runs()->cabling();
  }

  std::unique_ptr<Module> make_module(const Stream& /*stream*/) override { return std::make_unique<Instance>(*this); }

 private:
  class Instance final : public Module {
   public:
    explicit Instance(const BaselineUnpack& shared) : shared_(shared) {}

    void acquire(Batch& batch) override {
      RawEvent& raw = batch.get(shared_.raw_);
      raw.device(batch.stream());  // the bytes travel while the host parses them
      Located located = cpu::locate(raw.host(), shared_.cabling_, {}, batch.stream());
      batch.put(shared_.digis_, decode_by_threads(raw, located.locs, batch.stream()));
      batch.put(shared_.status_, std::move(located.status));
    }

   private:
    const BaselineUnpack& shared_;
  };

  Token<RawEvent> raw_;
  Token<Digis> digis_;
  Token<Status> status_;
  std::shared_ptr<const Cabling> cabling_;
};

}  // namespace stripunpack::bench
