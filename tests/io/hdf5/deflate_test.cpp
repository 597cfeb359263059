#include "io/hdf5/deflate.hpp"

#include <gtest/gtest.h>
#include <zlib.h>

#include <algorithm>
#include <random>

namespace stripunpack::testing {
namespace {

using Bytes = std::vector<std::uint8_t>;

void append_noise(Bytes& bytes, std::size_t count, unsigned bits, std::mt19937& random) {
  std::generate_n(std::back_inserter(bytes), count, [&] { return random() % (1U << bits); });
}

TEST(Deflater, ZlibReadsAnyMixtureOfNoiseAndOrder) {
  std::mt19937 random(5);  // NOLINT(bugprone-random-generator-seed): the test is to repeat
  hdf5::Deflater deflate;
  for (const std::size_t size : {1, 4096, 4097, 65535, 65536, 131072, 131073, 300000, 1 << 20}) {
    for (const unsigned bits : {0U, 4U, 8U}) {
      Bytes plain;
      append_noise(plain, size / 3, random() % 9, random);
      append_noise(plain, size - plain.size(), bits, random);
      for (const unsigned level : {1U, 2U, 3U, 4U}) {
        const auto stream = deflate(plain, level);
        Bytes read(size);
        uLongf read_size = size;
        ASSERT_EQ(uncompress(read.data(), &read_size, stream.data(), stream.size()), Z_OK) << size << " " << level;
        ASSERT_TRUE(read_size == size && read == plain) << size << " " << level;
      }
    }
  }
}

TEST(Deflater, OnlyTheFastestLevelLeavesWhatShrinksLittle) {
  std::mt19937 random(6);  // NOLINT(bugprone-random-generator-seed): the test is to repeat
  constexpr std::size_t size = 1 << 18;
  const auto share = [&](unsigned bits, std::size_t noise, unsigned level) {
    Bytes plain;
    append_noise(plain, noise, bits, random);
    plain.resize(size);
    return static_cast<double>(hdf5::Deflater()(plain, level).size()) / size;
  };
  EXPECT_NEAR(share(7, size, 1), 1, 0.001);
  EXPECT_NEAR(share(7, size, 2), 7.0 / 8, 0.02);
  EXPECT_LT(share(4, size, 1), 0.7);
  EXPECT_LT(share(8, size / 10, 1), 0.12);
}

}  // namespace
}  // namespace stripunpack::testing
