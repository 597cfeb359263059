
#include "plugins/generate/detector.hpp"
#include "plugins/generate/simulator.hpp"
#include "tests/helpers/events.hpp"

namespace stripunpack::testing {
namespace {

/// Takes its blocks from a real pool, until `*left` runs out.
class FailingMemory final : public Upstream {
 public:
  FailingMemory(Stream real, Place place, int* left) : real_(std::move(real)), place_(place), left_(left) {}

  void* allocate(std::size_t bytes) override {
    if ((*left_)-- <= 0) throw OutOfMemory("planted");
    const Pool::Block block = real_.pool(place_)->allocate(bytes, *real_.timeline());
    sizes_[block.address] = block.bytes;
    return block.address;
  }
  void deallocate(void* block) noexcept override {
    real_.pool(place_)->deallocate({block, sizes_.extract(block).mapped()}, real_.timeline());
  }
  void fill(void* /*block*/, std::size_t /*bytes*/, std::uint8_t /*value*/, Timeline& /*timeline*/) override {}
  Place place() const override { return place_; }

 private:
  Stream real_;
  Place place_;
  int* left_;
  std::map<void*, std::size_t> sizes_;
};

using Allocations = OnBackend;
STRIPUNPACK_TEST_ON_ALL_BACKENDS(Allocations);

TEST_P(Allocations, EachInTurnMayFailWithoutALeakOrHarmToTheNextEvent) {
  const Conditions conditions(simulated::conditions(3), stream());
  const SimulatorConfig events{.feds = 3};
  RawEvent raw = simulate_events(events, 0, 1, stream());
  const Clusters expected = Clusterizer(Backend::reference, {}, stream())(raw, conditions).clusters;
  const auto in_use = [&] {
    return context().statistics(Place::host).bytes_in_use + context().statistics(Place::device).bytes_in_use;
  };
  const std::size_t before = in_use();

  int left = 0;
  const auto pool = [&](Place place) {
    return std::make_shared<Pool>(std::make_unique<FailingMemory>(stream(), place, &left),
                                  PoolOptions{.caching = false});
  };
  const Stream failing(stream().timeline(), pool(Place::host), stream().has_gpu() ? pool(Place::device) : nullptr);
  const auto run_both_chains = [&] {
    RawEvent own = simulate_events(events, 0, 1, failing);
    Clusterizer clusterizer(backend(), {}, failing);
    Digis digis = Unpacker(backend(), {.medians = true}, failing)(own, conditions.cabling()).digis;
    for (Clusters clusters : {clusterizer(own, conditions).clusters, clusterizer(digis, conditions)}) {
      clusters.fetch(failing);
      expect_same(clusters, expected);
    }
  };
  constexpr int plenty = 1000;
  left = plenty;
  run_both_chains();
  const int needed = plenty - left;
  for (int allowed = 0; allowed < needed; ++allowed) {
    left = allowed;
    EXPECT_THAT(run_both_chains, fails_with<OutOfMemory>("planted"));
    EXPECT_EQ(in_use(), before);
  }
  left = needed;
  run_both_chains();
}

}  // namespace
}  // namespace stripunpack::testing
