#include "cuda_utils/lender.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include "tests/helpers/fake_memory.hpp"

namespace stripunpack::testing {
namespace {

constexpr std::size_t large = Lender::least_bytes;

class Lenders : public ::testing::Test {
 protected:
  void TearDown() override {
    lender.reset();
    EXPECT_TRUE(ledger.blocks.empty());
  }

  host_ptr<std::byte[]> block(std::size_t bytes = large) {
    return make_host_unique<std::byte[]>(bytes, lender->memory_for({timeline, nullptr, nullptr}));
  }
  std::shared_ptr<const void> loan() {
    auto filled = block();
    return lender->lend(filled, large);
  }

  Ledger ledger;
  std::shared_ptr<FakeTimeline> timeline = std::make_shared<FakeTimeline>();
  std::unique_ptr<Lender> lender =
      std::make_unique<Lender>([this] { return std::make_unique<FakeUpstream>(ledger, Place::host); }, 2 * large);
};

TEST_F(Lenders, ALoanIsFilledAgainOnlyAfterItsReturn) {
  auto first = loan();
  const void* const address = first.get();
  const auto second = loan();
  EXPECT_NE(second.get(), address);
  timeline->is_busy = true;
  first.reset();
  EXPECT_EQ(block().get(), address);
}

TEST_F(Lenders, SmallAndMostlyUnusedBlocksAreLeftToBeCopied) {
  auto small = block(large - 1);
  EXPECT_EQ(lender->lend(small, large - 1), nullptr);
  EXPECT_NE(small, nullptr);
  lender = std::make_unique<Lender>([this] { return std::make_unique<FakeUpstream>(ledger, Place::host); });
  auto roomy = block(5 * large);
  EXPECT_EQ(lender->lend(roomy, large), nullptr);
  EXPECT_NE(lender->lend(roomy, 2 * large), nullptr);
  EXPECT_EQ(roomy, nullptr);
}

TEST_F(Lenders, LoansHaveALimit) {
  std::vector kept{loan(), loan()};
  EXPECT_NE(kept.back(), nullptr);
  EXPECT_EQ(loan(), nullptr);
  kept.pop_back();
  EXPECT_NE(loan(), nullptr);
}

TEST_F(Lenders, ALoanThatOutlivesTheLenderHoldsOnlyItsOwnBlock) {
  std::vector kept{loan(), loan()};
  block();
  EXPECT_EQ(ledger.blocks.size(), 3);
  lender.reset();
  EXPECT_EQ(ledger.blocks.size(), 2);
  kept.pop_back();
  EXPECT_EQ(ledger.blocks.size(), 1);
}

TEST_F(Lenders, MemoryFromBeforeAForkIsNotFilledAgain) {
  auto inherited = loan();
  const Stream earlier = lender->memory_for({timeline, nullptr, nullptr});
  if (::fork() == 0) {
    inherited.reset();
    ::_exit(ledger.blocks.size() == 1 ? 0 : 1);  // freeing it would call CUDA, which a child must not
  }
  int status = -1;
  ::wait(&status);
  EXPECT_EQ(status, 0);
  inherited.reset();
  EXPECT_TRUE(ledger.blocks.empty());
  loan();
  EXPECT_EQ(ledger.blocks.size(), 1);
  EXPECT_EQ(earlier.pool(Place::host)->statistics().requests, 1);
}

}  // namespace
}  // namespace stripunpack::testing
