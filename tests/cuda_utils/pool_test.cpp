#include "cuda_utils/memory.hpp"
#include "tests/helpers/backends.hpp"
#include "tests/helpers/fake_memory.hpp"

namespace stripunpack::testing {
namespace {

class Pools : public ::testing::Test {
 protected:
  void SetUp() override { open({}); }
  void TearDown() override {
    host.reset(), device.reset();
    EXPECT_TRUE(ledger.blocks.empty());
  }

  void open(const PoolOptions& options) {
    host = std::make_shared<Pool>(std::make_unique<FakeUpstream>(ledger, Place::host), options);
    device = std::make_shared<Pool>(std::make_unique<FakeUpstream>(ledger, Place::device), options);
  }
  host_ptr<char[]> on_host(std::size_t bytes, int stream = 0) {
    return make_host_unique<char[]>(bytes, {timelines.at(stream), host, device});
  }
  device_ptr<char[]> on_device(std::size_t bytes, int stream = 0) {
    return make_device_unique<char[]>(bytes, {timelines.at(stream), host, device});
  }

  Ledger ledger;
  std::array<std::shared_ptr<FakeTimeline>, 2> timelines{std::make_shared<FakeTimeline>(),
                                                         std::make_shared<FakeTimeline>()};
  std::shared_ptr<Pool> host;
  std::shared_ptr<Pool> device;
};

static_assert(!std::is_convertible_v<host_ptr<int>, device_ptr<int>> &&
              !std::is_convertible_v<device_ptr<int[]>, host_ptr<int[]>>);

TEST_F(Pools, AHostBlockWaitsForQueuedWorkEvenOnItsOwnStream) {
  timelines[0]->is_busy = true;
  on_host(1000);
  const auto second = on_host(1000);
  EXPECT_EQ(ledger.blocks.size(), 2);
  timelines[0]->is_busy = false;
  const auto third = on_host(1000, 1);
  EXPECT_EQ(ledger.blocks.size(), 2);
}

TEST_F(Pools, ADeviceBlockReturnsAtOnceToItsOwnStreamOnly) {
  timelines[0]->is_busy = true;
  on_device(1000);
  on_device(1000);
  EXPECT_EQ(ledger.blocks.size(), 1);
  on_device(1000, 1);
  EXPECT_EQ(ledger.blocks.size(), 2);
}

TEST_F(Pools, StreamsThatWarmUpInTurnNeedNothingNewWhenBusyAtOnce) {
  open({.unshared_requests = 1});
  on_device(1000, 0);
  on_device(1000, 1);
  EXPECT_EQ(ledger.blocks.size(), 2);
  const auto own = on_device(1000, 0);
  const auto borrowed = on_device(1000, 0);
  EXPECT_EQ(ledger.blocks.size(), 2);
}

TEST_F(Pools, MemoryLevelsOffUnderALimitWhenSizesCrossClasses) {
  open({.limit = 100'000});
  for (std::size_t i = 0; i < 2000; ++i) on_device(1 + (i * 7919 % 90'000));
  EXPECT_LE(device->statistics().peak_bytes, 100'000);
  EXPECT_EQ(device->statistics().requests, 2000);
  EXPECT_EQ(device->statistics().bytes_in_use, 0);
  EXPECT_THAT([&] { on_device(100'001); }, fails_with<OutOfMemory>("the limit is 100000"));
}

TEST_F(Pools, TheCacheIsGivenBackBeforeAnAllocationFails) {
  ledger.most_blocks = 1;
  on_device(100);
  const auto large = on_device(100'000);
  EXPECT_THAT([&] { on_device(100); }, fails_with<OutOfMemory>("the fake is full"));
}

TEST_F(Pools, FreeingOnAFailedStreamDoesNotHideTheFirstError) {
  open({.caching = false});
  ledger.most_blocks = 2;
  const auto unwind = [&] {
    const auto first = on_device(10);
    const auto second = on_host(10);
    timelines[0]->has_failed = true;
    on_device(10);
  };
  EXPECT_THAT(unwind, fails_with<OutOfMemory>("the fake is full"));
  EXPECT_TRUE(ledger.blocks.empty());
}

TEST_F(Pools, DebuggingGivesExactPoisonedBlocks) {
  open({.caching = false, .poison = 0xAB});
  const auto block = on_host(13);
  EXPECT_EQ(ledger.blocks.at(block.get()), std::vector<std::uint8_t>(13, 0xAB));
}

TEST_F(Pools, ABlockKeepsItsPoolAlive) {
  auto block = on_host(10);
  host.reset();
  EXPECT_EQ(ledger.blocks.size(), 1);
  block = host_ptr<char[]>();
  EXPECT_TRUE(ledger.blocks.empty());
}

}  // namespace
}  // namespace stripunpack::testing
