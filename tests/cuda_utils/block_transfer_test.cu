#include <algorithm>
#include <iterator>
#include <numeric>
#include <vector>

#include "cuda_utils/mirrored.hpp"
#include "plugins/generate/random.hpp"
#include "tests/helpers/backends.hpp"

namespace stripunpack::testing {
namespace {

struct ListsView {
  struct Shape {
    std::uint32_t offsets;
    std::uint32_t bytes;
  };

  Shape shape;
  SlowOffsets offsets;
  Column<std::uint8_t> bytes;

  template <class Visit>
  void for_each_column(Visit visit) {
    visit(offsets, shape.offsets);
    visit(bytes, shape.bytes);
  }
};

/// The first offset says how many bytes are used.
struct BoundedView : ListsView {
  Column<std::uint32_t> totals() const { return offsets.slice(0, 1); }
  Shape fitted(const std::uint32_t* totals) const { return {shape.offsets, totals[0]}; }
};

class GpuTransfers : public OnGpu {
 protected:
  /// The steps of the offsets are random, and in the second half the largest.
  static HostBlock<ListsView> random_block(ListsView::Shape shape, const Stream& stream) {
    HostBlock<ListsView> block(shape, stream);
    ListsView view = block.view();
    Random random(shape.offsets, shape.bytes);
    std::ranges::generate(view.bytes, [&] { return random.below(256); });
    for (std::uint32_t i = 0, offset = 70'000; i < shape.offsets; ++i) {
      offset += i < shape.offsets / 2 ? random.below(9) : SlowOffsets::largest_step;
      view.offsets[i] = offset;
    }
    return block;
  }

  void expect_on_device(DeviceBlock<ListsView> device, const ListsView& expected) {
    const Mirrored back = fetched(Mirrored(std::move(device)));
    EXPECT_TRUE(std::ranges::equal(back.host().offsets, expected.offsets));
    EXPECT_TRUE(std::ranges::equal(back.host().bytes, expected.bytes));
  }
};

TEST_F(GpuTransfers, OffsetsOfAnyNumberComeBackTheSame) {
  for (const std::uint32_t offsets : {0, 33, 99'999, 100'000, 100'001, 600'031}) {
    const auto host = random_block({offsets, 5}, stream());
    expect_on_device(upload(host, stream()), host.view());
  }
}

TEST_F(GpuTransfers, ABlockThatIsSizedByABoundArrivesInOneStepIfItHasRoom) {
  HostBlock<BoundedView> host({3, 5000}, stream());
  BoundedView view = host.view();
  std::ranges::fill(view.offsets, 1001);
  std::iota(view.bytes.begin(), view.bytes.end(), 0);
  for (const auto& [room, steps] : std::array{std::pair(256 + 1000, 2), std::pair(256 + 1001, 1)}) {
    Mirrored block(upload(host, stream()));
    for (int step = 0; step < steps; ++step) {
      EXPECT_FALSE(block.is_on_host());
      Push push(stream(), stream());
      block.start_fetch(push, room);
      push.queue();
      stream().synchronize();
      block.continue_fetch(stream());
    }
    EXPECT_TRUE(std::ranges::equal(block.host().bytes, view.bytes.slice(0, 1001)));
  }
}

TEST_F(GpuTransfers, ABacklogOfBlocksOfAnySizeArrives) {
  for (const std::uint32_t bytes : {0, 1, 15, 16, 131'089, 2'500'007}) {
    open(Backend::cuda);  // it has seen no download
    const auto host = random_block({0, bytes}, stream());
    std::vector<DeviceBlock<ListsView>> queued;
    std::generate_n(std::back_inserter(queued), 12, [&] { return upload(host, stream()); });
    for (auto& device : queued) expect_on_device(std::move(device), host.view());
  }
}

TEST_F(GpuTransfers, APageableBlockIsUploadedToo) {
  const auto host = random_block({10, 1000}, Context().make_stream());
  expect_on_device(upload(host, stream()), host.view());
}

}  // namespace
}  // namespace stripunpack::testing
