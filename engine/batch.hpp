#pragma once

#include <cstddef>
#include <memory>
#include <stdexcept>
#include <utility>
#include <vector>

#include "cuda_utils/push.hpp"
#include "dataformats/conditions.hpp"
#include "dataformats/description.hpp"
#include "dataformats/event_id.hpp"

namespace stripunpack {

/// Names a product of type `T` in every batch. `Job` gives them out.
template <class T>
struct Token {
  std::size_t index = 0;
};

/// A type of product that users see.
template <class T>
concept Described = requires { T::view_type::description(); };

/// A product of any type. What it does by default suits one that is only ever on the host. `Mirrored` explains the
/// functions.
class AnyProduct {
 public:
  virtual ~AnyProduct() = default;
  virtual bool is_on_host() const { return true; }
  virtual void start_fetch(Push& /*push*/, std::size_t /*room*/) {}
  virtual std::size_t continue_fetch(const Stream& /*stream*/) { return 0; }
};

/// A `Described` product of any type.
class DescribedProduct : public AnyProduct {
 public:
  virtual const Cabling& cabling() const = 0;
  virtual bool is_on_device() const = 0;
  virtual void fetch(const Stream& stream) = 0;
  /// Queues the upload of what is wanted on the device and was made on the host.
  virtual AnyView view(Place place, const Stream& stream) = 0;
};

/// The events that share a launch, all of one run, with their conditions and products. One event is a batch of one.
class Batch {
 public:
  Batch(Stream stream, std::size_t products) : stream_(std::move(stream)), products_(products) {}

  /// All GPU work for the batch goes on this stream.
  const Stream& stream() const { return stream_; }

  std::vector<EventId> events;
  std::shared_ptr<const Conditions> conditions;  ///< null if the job has none

  /// Throws a `ConfigError` unless the batch has conditions with noise.
  const Conditions& calibrated() const {
    if (!conditions) throw ConfigError("clustering or zero suppression needs conditions");
    conditions->require_noise();
    return *conditions;
  }

  template <class T>
  void put(Token<T> token, T product) {
    products_[token.index] = std::make_shared<Held<T>>(std::move(product));
  }

  template <class T>
  T& get(Token<T> token) {
    if (!products_[token.index]) throw std::logic_error("a product is read that its module has not put");
    return static_cast<Held<T>&>(*products_[token.index]).product;
  }

  /// Null until the product has been put.
  AnyProduct* find(std::size_t index) { return products_[index].get(); }
  /// A described product, which may outlive the batch.
  std::shared_ptr<DescribedProduct> share(std::size_t index) const {
    return std::static_pointer_cast<DescribedProduct>(products_[index]);
  }
  AnyView host_view(std::size_t index) const { return share(index)->view(Place::host, stream_); }
  /// Queues the layout of a product's table, if the GPU has the product and can do that. Its pinned columns are
  /// allocated for `memory`.
  std::optional<DeviceTable> lay_out(std::size_t index, const TableType& type, std::uint32_t most_rows,
                                     const Table& table, const Stream& memory) const {
    if (type.on_device == nullptr || !share(index)->is_on_device()) return std::nullopt;
    const AnyView view = share(index)->view(Place::device, stream_);
    DeviceTable laid_out(view.events, std::min(most_rows, view.rows(type.level)), stream_, memory);
    type.on_device(view, table, laid_out);
    return laid_out;
  }

  void clear() {
    events.clear();
    conditions.reset();
    for (auto& product : products_) product.reset();
  }

 private:
  template <class T, class Base = AnyProduct>
  struct Holder : Base {
    explicit Holder(T given) : product(std::move(given)) {}
    T product;
  };

  template <class T, class Base = AnyProduct>
  struct Fetched : Holder<T, Base> {
    using Holder<T, Base>::Holder;
    bool is_on_host() const override { return this->product.is_on_host(); }
    void start_fetch(Push& push, std::size_t room) override { this->product.start_fetch(push, room); }
    std::size_t continue_fetch(const Stream& stream) override { return this->product.continue_fetch(stream); }
  };

  template <class T>
  struct Viewed final : Fetched<T, DescribedProduct> {
    using Fetched<T, DescribedProduct>::Fetched;
    const Cabling& cabling() const override { return *this->product.cabling(); }
    bool is_on_device() const override { return this->product.is_on_device(); }
    void fetch(const Stream& stream) override { this->product.fetch(stream); }
    AnyView view(Place place, const Stream& stream) override {
      return place == Place::host ? this->product.host() : this->product.device(stream);
    }
  };

  template <class T>
  using Held =
      std::conditional_t<Described<T>, Viewed<T>,
                         std::conditional_t<requires(T product) { product.is_on_host(); }, Fetched<T>, Holder<T>>>;

  Stream stream_;
  std::vector<std::shared_ptr<AnyProduct>> products_;
};

}  // namespace stripunpack
