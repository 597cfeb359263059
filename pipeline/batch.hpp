#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cuda_utils/stream.hpp"

namespace stripunpack {

struct EventId {
  std::uint64_t index = 0;  ///< the place in the input, from 0
  std::uint32_t run = 0;
  std::uint32_t lumi = 0;
  std::uint64_t event = 0;
};

/// Names a product of type `T` in every batch. `Job` gives them out.
template <class T>
struct Token {
  std::size_t index = 0;
};

/// A product of any type, as far as the scheduler needs to know it: the steps that bring it to the host.
class AnyProduct {
 public:
  virtual ~AnyProduct() = default;
  virtual bool is_on_host() const = 0;
  virtual void start_fetch(const Stream& stream) = 0;
  virtual void continue_fetch(const Stream& stream) = 0;
};

/// The events that share a launch, all of one run, and their products. One event is a batch of one.
class Batch {
 public:
  Batch(Stream stream, std::size_t products) : stream_(std::move(stream)), products_(products) {}

  /// All GPU work for the batch goes on this stream.
  const Stream& stream() const { return stream_; }

  std::vector<EventId> events;

  /// `T` has a `name` and the fetching functions of `Mirrored`.
  template <class T>
  void put(Token<T> token, T product) {
    products_[token.index] = std::make_unique<Held<T>>(std::move(product));
  }

  template <class T>
  T& get(Token<T> token) {
    if (!products_[token.index]) throw std::logic_error("a product is read that its module has not put");
    return static_cast<Held<T>&>(*products_[token.index]).product;
  }

  /// Null until the product has been put.
  AnyProduct* find(std::size_t index) { return products_[index].get(); }

  void clear() {
    events.clear();
    for (auto& product : products_) product.reset();
  }

 private:
  template <class T>
  struct Held final : AnyProduct {
    explicit Held(T given) : product(std::move(given)) {}
    bool is_on_host() const override { return product.is_on_host(); }
    void start_fetch(const Stream& stream) override { product.start_fetch(stream); }
    void continue_fetch(const Stream& stream) override { product.continue_fetch(stream); }

    T product;
  };

  Stream stream_;
  std::vector<std::unique_ptr<AnyProduct>> products_;
};

}  // namespace stripunpack
