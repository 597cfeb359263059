#include "plugins/pack/module.hpp"

#include "plugins/pack/packing.hpp"

namespace stripunpack {
namespace {

class PackModule final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module that makes the digis");
    parameters.text("raw", source_, "what delivers the raw events, whose headers and trailers are kept");
    parameters.backend(asked_backend_);
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    digis_ = job.consumes<Digis>("input", input_, place_of(backend_));
    raw_ = job.consumes<RawEvent>("raw", source_, place_of(backend_));
    packed_ = job.produces<PackedFeds>();
    if (!job.has_conditions()) job.reject("", "a cabling is needed; give --conditions, or a `conditions` section");
  }

  ModuleInstance make_instance(const Stream& /*stream*/) override {
    return {[this](Batch& batch) {
      batch.put(packed_, pack(backend_, batch.get(raw_), batch.get(digis_), batch.stream()));
    }};
  }

 private:
  std::string input_;
  std::string source_ = "source";
  std::optional<Backend> asked_backend_;

  Backend backend_{};
  Token<Digis> digis_;
  Token<RawEvent> raw_;
  Token<PackedFeds> packed_;
};

}  // namespace

void describe_pack(Plugin& plugin) {
  plugin.add<PackModule>("pack", "Packs digis into zero-suppressed FED buffers, for `record`. Makes PackedFeds.");
  if constexpr (with_cuda) plugin.kernels = gpu::pack_attributes;
}

}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe_pack)
