#include <algorithm>
#include <limits>

#include "dataformats/raw_event_builder.hpp"
#include "engine/plugin.hpp"
#include "plugins/generate/detector.hpp"
#include "plugins/generate/simulator.hpp"

namespace stripunpack {
namespace {

/// A choice among `names` and `mixed`, which leaves `value` empty.
template <class T, class Make>
void declare_mixable(Parameters& parameters, std::string name, std::optional<T>& value, std::vector<std::string> names,
                     Make make, std::string help) {
  const std::size_t mixed = names.size();
  names.emplace_back("mixed");
  parameters.choice(std::move(name), 0, std::move(names), std::move(help), [=, &value](std::size_t index) {
    value = index == mixed ? std::nullopt : std::optional<T>(make(index));
  });
}

class Generate final : public Source {
 public:
  void declare(Parameters& parameters) override {
    constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();
    parameters.integer("events", events_, 0, unlimited, "how many events to make");
    parameters.integer("seed", config_.seed, 0, unlimited, "the same seed gives the same events");
    parameters.integer("run", run_, 0, std::numeric_limits<std::uint32_t>::max(), "their run number");
    parameters.integer("feds", config_.feds, 0, fed_count, "how many FEDs to read out, from the first on");
    parameters.real("occupancy", config_.occupancy, 0, 1,
                    "roughly the share of strips that are hit; pile-up 70 is 0.057");
    parameters.flag("hybrid", "make hybrid events, as in lead-lead runs: sets mode to zs10 and bent to 0.05",
                    [this](bool is_hybrid) {
                      if (is_hybrid) config_.make_hybrid();
                    });
    parameters.real(
        "bent", config_.bent, 0, 1,
        "the share of APVs whose baseline is dragged down and bent; the raw modes show them, and the 10-bit "
        "zero-suppressed modes send them whole");
    std::vector<std::string> modes(readouts.size());
    std::ranges::transform(readouts, modes.begin(), &Readout::name);
    declare_mixable(
        parameters, "mode", config_.readout, modes, [](std::size_t i) { return readouts[i]; }, "the readout mode");
    declare_mixable(
        parameters, "header", config_.header, {"full_debug", "apv_error"},
        [](std::size_t i) { return static_cast<fed::HeaderType>(i + 1); }, "the type of FE header");
    declare_mixable(
        parameters, "buffer_format", config_.format, {"old_slink", "old_vme", "new"},
        [](std::size_t i) { return static_cast<fed::BufferFormat>(i); }, "the order of words; FRD cannot hold old_vme");
    parameters.real("damage", config_.damage, 0, 1, "the share of FEDs to damage");
    parameters.flag("frame_damage", config_.frame_damage,
                    "let damage reach trailers, ids and sizes, which FRD cannot hold");
  }

  void start(Job& job) override { raw_ = job.produces<RawEvent>(); }

  Claim claim(Quota most) override {
    // Half of the limit of a batch leaves room for the error of the estimate.
    const std::uint64_t event_bytes = estimate_event_bytes(config_);
    const std::uint64_t fitting = RawEventBuilder::max_bytes / 2 / event_bytes;
    const std::uint64_t first = made_;
    const auto count = static_cast<std::uint32_t>(std::min({most.events, fitting, events_ - made_}));
    made_ += count;
    return {count,
            [this, first, count](Batch& batch) {
              for (std::uint64_t i = first; i < first + count; ++i) batch.events.push_back({i, run_, 1, i + 1});
              batch.put(raw_, simulate_events(config_, first, count, batch.stream()));
            },
            count * event_bytes};
  }

 private:
  SimulatorConfig config_;
  std::uint64_t events_ = 10;
  std::uint32_t run_ = 1;
  Token<RawEvent> raw_;
  std::uint64_t made_ = 0;
};

class SimulatedConditions final : public ConditionsStore {
 public:
  void start(Job& job) override {
    conditions_ = std::make_shared<const Conditions>(simulated::conditions(), job.context().make_stream());
  }
  std::shared_ptr<const Conditions> for_all_runs() const override { return conditions_; }

 private:
  std::shared_ptr<const Conditions> conditions_;
};

void describe(Plugin& plugin) {
  plugin.add<Generate>("generate", "The source that simulates events. Makes RawEvent.");
  plugin.add<SimulatedConditions>("simulated",
                                  "For the `conditions` section: those of the detector that `generate` simulates.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
