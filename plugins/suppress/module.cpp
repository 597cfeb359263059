#include "plugins/suppress/module.hpp"

#include "plugins/suppress/cuda/suppression.hpp"
#include "plugins/suppress/parameters.hpp"
#include "plugins/suppress/suppressor.hpp"

namespace stripunpack {
namespace {

class SuppressModule final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module that makes the digis");
    parameters.backend(asked_backend_);
    declare_suppression(parameters, config_);
    parameters.flag("hybrid", config_.hybrid,
                    "the suppression of heavy-ion runs, for zero-suppressed channels too: it restores the baseline of "
                    "APVs with more than 64 digis, and implies iterated_median without pedestal_floor");
    parameters.flag("emulate_hybrid", config_.emulate_hybrid,
                    "make of virgin raw the 10-bit digis that the firmware sends in heavy-ion runs");
  }

  void start(Job& job) override {
    backend_ = job.backend(asked_backend_);
    from_ = job.consumes<Digis>("input", input_, place_of(backend_));
    to_ = job.produces<Digis>();
    if (restores(config_)) restored_ = job.produces<RestoredApvs>();
    if (config_.emulate_hybrid && restores(config_))
      job.reject("emulate_hybrid", "emulate_hybrid excludes hybrid and restore_baseline, which come after it");
    if (config_.hybrid) status_ = start_hybrid_suppression(job, input_, place_of(backend_));
    job.require_noise();
  }

  ModuleInstance make_instance(const Stream& stream) override {
    const auto suppressor = std::make_shared<Suppressor>(backend_, config_, stream);
    const auto acquire = [this, suppressor](Batch& batch) {
      Suppressed made = (*suppressor)(batch.get(from_), batch.calibrated(), status_ ? &batch.get(*status_) : nullptr);
      batch.put(to_, std::move(made.digis));
      if (made.restored) batch.put(restored_, std::move(*made.restored));
    };
    return {acquire, [suppressor](const Batch& batch) { suppressor->check(batch.calibrated()); }};
  }

 private:
  std::string input_;
  std::optional<Backend> asked_backend_;
  SuppressConfig config_;

  Backend backend_{};
  Token<Digis> from_;
  std::optional<Token<Status>> status_;
  Token<Digis> to_;
  Token<RestoredApvs> restored_;
};

}  // namespace

std::optional<Token<Status>> start_hybrid_suppression(Job& job, const std::string& input, Place place) {
  if (job.offers<RestoredApvs>(input))
    job.reject("hybrid", "the digis of '" + input + "' are suppressed already, and a second time would change them");
  return job.offers<Status>(input) ? std::optional(job.consumes<Status>("input", input, place)) : std::nullopt;
}

void describe_suppress(Plugin& plugin) {
  plugin.add<SuppressModule>("suppress",
                             "Zero-suppresses raw channels as `cluster` does, and leaves other channels out unless "
                             "`hybrid` is set. Makes Digis and, if it restores baselines, RestoredApvs.");
  if constexpr (with_cuda) plugin.kernels = gpu::suppress_attributes;
}

}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe_suppress)
