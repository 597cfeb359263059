// What a host with CUDA code of its own relies on.

#if STRIPUNPACK_WITH_CUDA

#include "cuda_utils/check.hpp"
#include "tests/api/hosting.hpp"

namespace stripunpack::testing {
namespace {

using namespace std::chrono_literals;

/// Holds back all later work of a stream, until it is opened or a test would hang.
class Gate {
 public:
  explicit Gate(cudaStream_t stream) {
    const auto wait = [](void* opened) { std::unique_ptr<Opened>(static_cast<Opened*>(opened))->wait_for(5s); };
    check(cudaLaunchHostFunc(stream, wait, new Opened(opening_.get_future())), "closing a gate");
  }
  void open() { opening_.set_value(); }

 private:
  using Opened = std::future<void>;
  std::promise<void> opening_;
};

class EmbeddingOnGpu : public OnGpu {};

/// The amplitudes on the device, copied in the order of the result's stream.
host_ptr<std::uint8_t[]> queue_copy(const api::Result& result, host_ptr<std::uint8_t[]> to) {
  check(cudaMemcpyAsync(to.get(), result.clusters(api::Memory::device).amplitudes, span_of(to).size(),
                        cudaMemcpyDeviceToHost, result.stream()),
        "copying");
  return to;
}

TEST_F(EmbeddingOnGpu, ACallReturnsWithoutWaitingAndItsViewsFollowTheHostsStream) {
  const api::Context context({.backend = "cuda"});
  api::Processor processor(context, trigger_chain);
  const api::Request request{.conditions = host_conditions(context), .stream = stream().handle()};
  HostEvent event(0);
  std::vector<std::uint8_t> expected;
  for (const auto& [place, amplitudes] : expected_clusters(event.feds)) {
    expected.insert(expected.end(), amplitudes.begin(), amplitudes.end());
  }
  // Kernels are loaded and pools filled first, for which the driver may wait.
  for (int i = 0; i < 2; ++i) call(processor, HostEvent(1).feds, request);
  ASSERT_FALSE(start(processor, event.feds, request).get());
  ASSERT_FALSE(start(processor, HostEvent(1).feds, request).get());
  auto copy = make_host_unique<std::uint8_t[]>(expected.size(), stream());

  Gate gate(stream().handle());
  auto outcome = start(processor, event.feds, request);
  for (auto& buffer : event.buffers) std::ranges::fill(buffer, 0);
  const api::Result result = processor.produce();
  EXPECT_EQ(result.stream(), stream().handle());
  copy = queue_copy(result, std::move(copy));
  EXPECT_THAT([&] { result.clusters(api::Memory::host); }, fails_with<ConfigError>("not on the host"));
  EXPECT_THAT([&] { result.cluster_count(); }, fails_with<ConfigError>("wait for the callback"));
  EXPECT_THAT([&] { call(processor, event.feds, request); }, fails_with<ConfigError>("one call at a time"));
  EXPECT_EQ(outcome.wait_for(20ms), std::future_status::timeout);
  gate.open();
  EXPECT_FALSE(outcome.get());
  stream().synchronize();
  EXPECT_THAT(span_of(copy), ::testing::ElementsAreArray(expected));
}

TEST_F(EmbeddingOnGpu, PinnedBuffersAreReadInPlaceAtAnyAlignment) {
  const api::Context context({.backend = "cuda"});
  api::Processor processor(context, trigger_chain);
  const api::Request request{
      .conditions = host_conditions(context), .stream = stream().handle(), .pinned = true, .copy_to_host = true};
  const HostEvent event(0);
  std::vector<host_ptr<std::uint8_t[]>> owners;
  std::vector<api::Fed> feds;
  for (const auto& [id, bytes] : event.feds) {
    const std::size_t shift = feds.size();
    std::uint8_t* place = owners.emplace_back(make_host_unique<std::uint8_t[]>(bytes.size() + shift, stream())).get();
    feds.push_back({id, {place + shift, bytes.size()}});
  }
  feds.push_back({first_fed_id, {}});
  EXPECT_THAT(clusters_of(call(processor, feds, request)), ::testing::IsEmpty());

  Gate gate(stream().handle());
  auto outcome = start(processor, feds, request);
  for (std::size_t i = 0; i < owners.size(); ++i) std::ranges::copy(event.feds[i].bytes, owners[i].get() + i);
  gate.open();
  ASSERT_FALSE(outcome.get());
  EXPECT_EQ(clusters_of(processor.produce()), expected_clusters(event.feds));
  EXPECT_THAT([&] { call(processor, event.feds, request); }, fails_with<ConfigError>("said to be pinned"));
}

TEST_F(EmbeddingOnGpu, TheHostMayDestroyItsStreamWhileTheContextLives) {
  const api::Context context({.backend = "cuda"});
  const HostEvent event(0);
  api::Request request{.conditions = host_conditions(context)};
  for (int round = 0; round < 4; ++round) {
    check(cudaStreamCreate(&request.stream.emplace()), "creating a stream");
    {
      api::Processor processor(context, trigger_chain);
      EXPECT_EQ(clusters_of(call(processor, event.feds, request)), expected_clusters(event.feds));
    }
    check(cudaStreamDestroy(*request.stream), "destroying a stream");
  }
}

// test_other_gpu.py runs this where a thread that has not chosen our GPU has another.
TEST_F(EmbeddingOnGpu, EachStepMayComeFromANewThread) {
  const HostEvent event(0);
  const auto apart = [](const auto& step) { std::async(std::launch::async, step).get(); };
  std::optional<api::Context> context;
  std::optional<api::Processor> processor;
  std::optional<api::Result> result;
  api::Request request;
  apart([&] { context.emplace(api::ContextOptions{.backend = "cuda"}); });
  apart([&] { request.conditions = host_conditions(*context); });
  apart([&] { request.conditions = request.conditions->with_quality({}); });
  apart([&] { request.conditions = request.conditions->only({.feds = {first_fed_id}}); });
  apart([&] { processor.emplace(*context, trigger_chain); });
  apart([&] { processor->slot(100); });
  apart([&] { call(*processor, event.feds, request); });
  apart([&] { result = processor->process(event.feds, request); });
  apart([&] { result->measure_clusters({result->cluster_count()}); });
  EXPECT_GT(result->cluster_count(), 0);
  apart([&] { processor.reset(); });
  apart([&] { context.reset(); });
  apart([&] { request.conditions.reset(); });
  apart([&] { result.reset(); });
}

}  // namespace
}  // namespace stripunpack::testing

#endif
