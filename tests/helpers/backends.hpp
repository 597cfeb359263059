#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <optional>

#include "cuda_utils/context.hpp"
#include "engine/backend.hpp"

namespace stripunpack::testing {

template <class Product>
Product brought_to_host(Product product, const Stream& stream) {
  product.fetch(stream);
  return product;
}

/// A test with a context and a stream for one back end. For `cuda` without a GPU it is skipped, or fails under
/// STRIPUNPACK_REQUIRE_GPU=1.
///
/// The pools cache nothing and poison their blocks, so that a read of memory that nothing wrote, or past a block,
/// shows.
class WithContext : public ::testing::Test {
 protected:
  void open(Backend backend, PoolOptions pools = {.caching = false, .poison = 0xFF});

  Backend backend() const { return backend_; }
  const Context& context() const { return *context_; }
  const Stream& stream() const { return *stream_; }

  template <class Product>
  Product fetched(Product product) const {
    return brought_to_host(std::move(product), stream());
  }

 private:
  Backend backend_{};
  std::optional<Context> context_;
  std::optional<Stream> stream_;
};

class OnHost : public WithContext {
  void SetUp() override { open(Backend::cpu); }
};

class OnGpu : public WithContext {
  void SetUp() override { open(Backend::cuda); }
};

class OnBackend : public WithContext, public ::testing::WithParamInterface<Backend> {
  void SetUp() override { open(GetParam()); }
};

/// Matches a function that throws an `Error` whose message has `text`.
template <class Error>
auto fails_with(const std::string& text) {
  return ::testing::ThrowsMessage<Error>(::testing::HasSubstr(text));
}

}  // namespace stripunpack::testing

/// Runs the TEST_Ps of `suite`, which derives from `OnBackend`, on the listed back ends.
#define STRIPUNPACK_TEST_ON(suite, ...)                             \
  INSTANTIATE_TEST_SUITE_P(, suite, ::testing::Values(__VA_ARGS__), \
                           [](const auto& test) { return std::string(name_of(test.param)); })
#define STRIPUNPACK_TEST_ON_ALL_BACKENDS(suite) \
  STRIPUNPACK_TEST_ON(suite, Backend::reference, Backend::cpu, Backend::cuda)
