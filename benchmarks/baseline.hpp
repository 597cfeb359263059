#pragma once

#include "dataformats/raw_event.hpp"
#include "engine/component.hpp"
#include "plugins/unpack/cpu/locate.hpp"

namespace stripunpack::bench {

/// Queues a kernel in which a thread decodes a channel. `locs` are on the host.
Digis decode_by_threads(RawEvent& raw, ChannelLocs& locs, const Stream& stream);

/// The conventional design, with all the help that our parts can give it: the host parses with the `cpu` back end, on
/// all threads, and uploads the bytes and the `ChannelLocs` in one pinned copy each.
class BaselineUnpack final : public Module {
 public:
  void start(Job& job) override {
    raw_ = job.consumes<RawEvent>("", "source", Place::host);
    digis_ = job.produces<Digis>();
    status_ = job.produces<Status>();
    engine_ = &job.state().engine;
  }

  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) {
      RawEvent& raw = batch.get(raw_);
      raw.device(batch.stream());  // the bytes travel while the host parses them
      Located located = cpu::locate(raw.host(), batch.conditions ? batch.conditions->cabling() : engine_->fed_order(),
                                    {}, batch.stream());
      batch.put(digis_, decode_by_threads(raw, located.locs, batch.stream()));
      batch.put(status_, std::move(located.status));
    }};
  }

 private:
  Token<RawEvent> raw_;
  Token<Digis> digis_;
  Token<Status> status_;
  Engine* engine_ = nullptr;
};

}  // namespace stripunpack::bench
