#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <numeric>

#include "cuda_utils/device_scan.cuh"
#include "cuda_utils/event.hpp"
#include "cuda_utils/host_registration.hpp"
#include "cuda_utils/kernel_attributes.hpp"
#include "cuda_utils/launch.cuh"
#include "cuda_utils/running_sums.cuh"
#include "cuda_utils/texture.hpp"
#include "cuda_utils/warp_select.cuh"
#include "plugins/generate/random.hpp"
#include "tests/helpers/backends.hpp"

namespace stripunpack::testing {
namespace {

using Words = std::vector<unsigned>;

class Device : public OnGpu {
 protected:
  static Words random_words(std::size_t count, unsigned below) {
    Random random(count, below);
    Words words(count);
    std::ranges::generate(words, [&] { return random.below(below); });
    return words;
  }

  device_ptr<unsigned[]> uploaded(const Words& words) {
    auto device = make_device_unique<unsigned[]>(words.size(), stream());
    upload(span_of(device), words, words.size(), stream());
    stream().synchronize();
    return device;
  }

  Words downloaded(const device_ptr<unsigned[]>& device) {
    Words words(span_of(device).size);
    download(words, span_of(device), words.size(), stream());
    stream().synchronize();
    return words;
  }

  /// Runs `kernel(in, out, more...)` on `blocks` warps. `out` has `size` zeros before.
  template <class Kernel, class... More>
  Words run(Kernel kernel, unsigned blocks, const Words& in, std::size_t size, More... more) {
    const auto out = make_device_unique<unsigned[]>(size, stream());
    zero(span_of(out), stream());
    launch(kernel, {blocks, warp::size}, stream(), uploaded(in).get(), out.get(), more...);
    return downloaded(out);
  }
};

constexpr unsigned lane_results = 12;

__global__ void lane_helpers(const unsigned* in, unsigned* out) {
  const unsigned value = in[warp::lane()];
  if (value % 3 == 0) __nanosleep(100 * warp::lane());  // lets the lanes drift apart
  const unsigned odd = warp::ballot(value % 2 == 1);
  const unsigned results[lane_results]{warp::lanes_below(),
                                       warp::lanes_up_to_here(),
                                       odd,
                                       warp::first_lane(odd),
                                       warp::last_lane(odd | 1U),
                                       warp::any(value == 0) ? 1U : 0U,
                                       warp::from_lane(value, 31 - warp::lane()),
                                       warp::ballot_scan(value % 2 == 1).before,
                                       warp::ballot_scan(value % 2 == 1).total,
                                       warp::sum_scan(value).before,
                                       warp::sum_scan(value).total,
                                       warp::sum(value)};
  for (unsigned i = 0; i < lane_results; ++i) out[(warp::lane() * lane_results) + i] = results[i];
}

__global__ void add_one(unsigned* first, unsigned* last) {
  ++*first;
  ++*last;
}

TEST_F(Device, KernelsReachPinnedBlocksOfAnySizeAlsoAfterAFork) {
  for (const std::size_t count : {1000, 524'288, 1'300'000}) {
    const auto block = make_host_unique<unsigned[]>(count, stream());
    const pid_t child = ::fork();
    ASSERT_GE(child, 0);
    if (child == 0) ::_exit(::pause());
    block[0] = 5;
    block[count - 1] = 7;
    launch(add_one, {1, 1}, stream(), &block[0], &block[count - 1]);
    ::kill(child, SIGKILL);
    ::waitpid(child, nullptr, 0);
    stream().synchronize();
    EXPECT_EQ(Words({block[0], block[count - 1]}), Words({6, 8}));
  }
}

TEST_F(Device, LaneHelpersEqualSerialLoops) {
  for (const unsigned below : {1, 2, 1000}) {
    const Words in = random_words(32, below);
    unsigned odd = 0;
    for (unsigned lane = 0; lane < 32; ++lane) odd |= (in[lane] % 2) << lane;
    const unsigned total = std::accumulate(in.begin(), in.end(), 0U);
    Words expected;
    for (unsigned lane = 0, sum = 0, mask = 0; lane < 32; sum += in[lane++], mask = (2 * mask) + 1) {
      expected.insert(expected.end(), {mask, (2 * mask) + 1, odd, static_cast<unsigned>(std::countr_zero(odd)),
                                       31U - std::countl_zero(odd | 1U), std::ranges::count(in, 0) != 0 ? 1U : 0U,
                                       in[31 - lane], static_cast<unsigned>(std::popcount(odd & mask)),
                                       static_cast<unsigned>(std::popcount(odd)), sum, total, total});
    }
    EXPECT_EQ(run(lane_helpers, 1, in, expected.size()), expected);
  }
}

__global__ void range_helpers(const unsigned* in, unsigned* out, unsigned count) {
  const unsigned pitch = count + 1;
  warp::fill(out, count, 7);
  warp::iota(out + pitch, count, 5);
  warp::copy(in, count, out + (2 * pitch));
  warp::transform(out + (2 * pitch), count, out + (3 * pitch), [](unsigned value) { return 3 * value; });
}

TEST_F(Device, RangeHelpersEqualSerialLoopsAndStopAtTheEnd) {
  for (const unsigned count : {0, 1, 31, 32, 33, 100}) {
    const Words in = random_words(100, 1000);
    const unsigned pitch = count + 1;
    Words expected(4 * pitch);
    for (unsigned i = 0; i < count; ++i) {
      expected[i] = 7, expected[pitch + i] = 5 + i, expected[(2 * pitch) + i] = in[i],
      expected[(3 * pitch) + i] = 3 * in[i];
    }
    EXPECT_EQ(run(range_helpers, 1, in, expected.size(), count), expected);
  }
}

__global__ void select_each_rank(const unsigned* in, unsigned* out) {
  const unsigned values[2]{in[warp::lane()], in[warp::size + warp::lane()]};
  const auto [value, next] = warp::select<10>(values, blockIdx.x);
  if (warp::lane() == 0) out[2 * blockIdx.x] = value, out[(2 * blockIdx.x) + 1] = next;
}

TEST_F(Device, SelectEqualsSorting) {
  for (const unsigned below : {5, 1024}) {
    Words values = random_words(64, below);
    const Words got = run(select_each_rank, 63, values, 2 * 63);
    std::ranges::sort(values);
    for (std::size_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i], values[(i + 1) / 2]);
  }
}

__global__ void set_items(const unsigned* in, unsigned* /*out*/, RunningSumsView sums) {
  if (warp::lane() == 0) sums.set(blockIdx.x, in[blockIdx.x]);
}

__global__ void read_sums(const unsigned* /*in*/, unsigned* out, RunningSumsView sums) {
  const auto sum = sums.sum_before(blockIdx.x);
  if (warp::lane() == 31) out[blockIdx.x] = sum;
}

struct SizeAt {
  const unsigned* sizes;
  __device__ unsigned operator()(unsigned i) const { return sizes[i]; }
};

TEST_F(Device, BothPrefixSumsEqualASerialLoop) {
  const Words in = random_words(40'000, 9);
  Words expected(in.size());
  std::exclusive_scan(in.begin(), in.end(), expected.begin(), 0U);

  const RunningSums sums(in.size(), stream());
  run(set_items, in.size(), in, 1, sums.view());
  EXPECT_EQ(run(read_sums, in.size(), in, in.size(), sums.view()), expected);

  const auto offsets = make_device_unique<unsigned[]>(in.size(), stream());
  scan_offsets(SizeAt{uploaded(in).get()}, {offsets.get(), static_cast<unsigned>(in.size())}, stream());
  EXPECT_EQ(downloaded(offsets), expected);
}

__global__ void read_textures(const unsigned* /*in*/, unsigned* out, TextureView<unsigned> linear,
                              TextureView<unsigned> pitched) {
  const unsigned i = (blockIdx.x * warp::size) + warp::lane();
  out[i] = linear[i] + (1000 * pitched(blockIdx.x, warp::lane()));
}

TEST_F(Device, PitchedCopiesAndTextures) {
  Words words = random_words(5 * 32, 1000);
  const Pitched shape = Texture<unsigned>::pitched(32, 5);
  const auto linear = uploaded(words);
  const auto rows = make_device_unique<unsigned[]>(shape.device_elements(), stream());
  upload(span_of(rows), words, shape, stream());
  Words back(words.size());
  download(back, span_of(rows), shape, stream());
  stream().synchronize();
  EXPECT_EQ(back, words);

  for (unsigned& word : words) word *= 1001;
  EXPECT_EQ(
      run(read_textures, 5, words, words.size(), Texture(span_of(linear)).view(), Texture(span_of(rows), shape).view()),
      words);
}

TEST_F(Device, CopiesCheckTheirSizes) {
  Words words(10);
  const auto device = make_device_unique<unsigned[]>(9, stream());
  const auto single = make_device_unique<unsigned>(stream());
  EXPECT_THROW(upload(span_of(device), words, 10, stream()), std::length_error);
  EXPECT_THROW(upload(span_of(device), words, Pitched{2, 3, 4}, stream()), std::length_error);
  EXPECT_THROW(download(words, span_of(single), 2, stream()), std::length_error);
  EXPECT_THROW(download(std::span(words).first(3), span_of(device), 4, stream()), std::length_error);
}

TEST_F(Device, RegisteredMemoryIsPinnedWhileTheRegistrationLives) {
  Words words(100'000);
  const auto is_pinned = [&] {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, words.data()), "asking about a pointer");
    return attributes.type == cudaMemoryTypeHost;
  };
  std::optional<HostRegistration> registration(std::as_writable_bytes(std::span(words)));
  EXPECT_TRUE(is_pinned());
  registration.reset();
  EXPECT_FALSE(is_pinned());
}

/// Ends when the host says so, or after some seconds if a tool makes launches wait for their kernel.
__global__ void hold_until(const volatile unsigned* released) {
  for (int i = 0; i < 2000 && *released == 0; ++i) __nanosleep(1'000'000);
}

TEST_F(Device, APinnedBlockIsNotReusedWhileACopyFromItIsQueued) {
  open(Backend::cuda, {});
  const auto released = make_host_unique<unsigned>(stream());
  const auto device = make_device_unique<unsigned[]>(1000, stream());
  auto first = make_host_unique<unsigned[]>(1000, stream());
  std::ranges::fill(span_of(first), 1);
  *released = 0;
  TimedEvent start;
  TimedEvent stop;
  start.record(stream());
  launch(hold_until, {1, 1}, stream(), released.get());
  upload(span_of(device), span_of(first), 1000, stream());
  stop.record(stream());
  first.reset();
  std::ranges::fill(span_of(make_host_unique<unsigned[]>(1000, stream())), 2);
  *static_cast<volatile unsigned*>(released.get()) = 1;
  EXPECT_EQ(downloaded(device), Words(1000, 1));
  EXPECT_GT(stop.seconds_since(start), 0);
}

TEST_F(Device, KernelAttributesFollowTheLaunch) {
  const auto* kernel = reinterpret_cast<const void*>(hold_until);
  const KernelAttributes lean = query_kernel("hold", kernel, 256);
  const KernelAttributes hungry = query_kernel("hold", kernel, 32, 40'000);
  EXPECT_GT(lean.registers, 0);
  EXPECT_EQ(lean.occupancy, 1);
  EXPECT_EQ(hungry.shared_bytes, 40'000);
  EXPECT_LT(hungry.occupancy, 0.2);
}

}  // namespace
}  // namespace stripunpack::testing
