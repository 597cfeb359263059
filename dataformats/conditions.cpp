#include "dataformats/conditions.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <mutex>

#include "cuda_utils/host_registration.hpp"
#include "dataformats/bad_strips.hpp"

namespace stripunpack {
namespace {

/// Clustering reads a little of every page of the noise, which small pages would make a miss in the TLB each time.
std::vector<StripNoise> reserve_in_huge_pages(std::size_t size) {
  constexpr std::size_t huge_page = 2U << 20U;
  std::vector<StripNoise> strips;
  strips.reserve(size);
  void* first = strips.data();
  std::size_t bytes = size * sizeof(StripNoise);
  if (std::align(huge_page, huge_page, first, bytes) != nullptr) ::madvise(first, bytes, MADV_HUGEPAGE);
  return strips;
}

/// Fills `to` with a column of `tables`, in the order of the cabling's rows.
template <class From, class To, class Convert = std::identity>
void arrange(const ConditionsTables& tables, const std::vector<From>& column, const CablingView& cabling,
             std::vector<To>& to, Convert convert = {}) {
  const std::size_t width = column.size() / tables.connections.size();
  to.resize(column.size());
  for (std::size_t i = 0; i < tables.connections.size(); ++i) {
    const std::size_t row = cabling.row_of_input[input_of(tables.connections[i].fed, tables.connections[i].channel)];
    std::ranges::transform(std::span(column).subspan(i * width, width), to.begin() + (row * width), convert);
  }
}

/// A tiny gain saturates every amplitude as an infinite weight would, and 0 × infinity does not arise.
float weight_of(float gain) {
  return is_usable_gain(gain) ? std::min(1.0F / gain, std::numeric_limits<float>::max()) : 0.0F;
}

BadStrips bad_strips_of(const ConditionsTables& tables, const CablingView& cabling) {
  BadStrips bad(cabling.shape.rows);
  for (const std::uint32_t detid : tables.bad_modules)
    bad.mark(cabling, rows_of_detid(cabling, detid), 0, max_strips_per_module);
  for (std::size_t i = 0; i < tables.bad.size() / strips_per_channel; ++i) {
    const std::size_t row = cabling.row_of_input[input_of(tables.connections[i].fed, tables.connections[i].channel)];
    const std::uint8_t* flags = &tables.bad[i * strips_per_channel];
    for (std::size_t strip = 0; strip < strips_per_channel; ++strip) {
      if (flags[strip] != 0) bad.mark((row * strips_per_channel) + strip, 1);
    }
  }
  return bad;
}

}  // namespace

struct Conditions::Strips {
  std::vector<StripNoise> table;
  BadStrips flagged;

  std::unique_ptr<Strips> copy() const {
    auto made = std::make_unique<Strips>(reserve_in_huge_pages(table.size()), flagged);
    made->table.assign(table.begin(), table.end());
    return made;
  }
};

/// What conditions have in common that differ only in their bad strips.
struct Conditions::Shared : std::enable_shared_from_this<Shared> {
  std::vector<float> weights;
  std::vector<std::uint16_t> pedestals;

  /// Flags the `bad` strips and those without a weight. The result becomes the spare when nobody uses it any more.
  std::shared_ptr<Strips> lend(std::unique_ptr<Strips> strips, BadStrips bad) {
    for (std::size_t apv = 0; apv < weights.size(); ++apv) {
      if (weights[apv] == 0) bad.mark(apv * strips_per_apv, strips_per_apv);
    }
    bad.flag(strips->table, strips->flagged);
    strips->flagged = std::move(bad);
    return {strips.release(),
            [self = shared_from_this()](Strips* unused) { self->exchange_spare(std::unique_ptr<Strips>(unused)); }};
  }

  std::unique_ptr<Strips> exchange_spare(std::unique_ptr<Strips> strips) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(spare_, std::move(strips));
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Strips> spare_;
};

struct Conditions::OnDevice {
  device_ptr<StripNoise[]> strips;
  Texture<float> strip_texture;
  std::shared_ptr<const device_ptr<float[]>> weights;
  std::shared_ptr<const device_ptr<std::uint16_t[]>> pedestals;
  Texture<std::uint16_t> pedestal_texture;
  DeviceCalibrations view{};

  OnDevice(const HostCalibrations& host, std::span<StripNoise> host_strips, const Stream& stream)
      : weights(std::make_shared<device_ptr<float[]>>(make_device_unique<float[]>(host.weights.size(), stream))) {
    allocate_strips(host_strips.size(), stream);
    // The largest table is pinned only while it travels.
    const HostRegistration pinned(std::as_writable_bytes(host_strips));
    upload(span_of(strips), host.strips, host.strips.size(), stream);
    upload(span_of(*weights), host.weights, host.weights.size(), stream);
    if (!host.pedestals.empty()) {
      const auto shape =
          Texture<std::uint16_t>::pitched(strips_per_channel, host.pedestals.size() / strips_per_channel);
      pedestals = std::make_shared<device_ptr<std::uint16_t[]>>(
          make_device_unique<std::uint16_t[]>(shape.device_elements(), stream));
      upload(span_of(*pedestals), host.pedestals, shape, stream);
      pedestal_texture = {span_of(*pedestals), shape};
    }
    finish(stream);
  }

  OnDevice(const OnDevice& other, const BadStrips& bad, const Stream& stream)
      : weights(other.weights), pedestals(other.pedestals), pedestal_texture(other.pedestal_texture) {
    allocate_strips(span_of(other.strips).size, stream);
    bad.flag(other.strips.get(), span_of(strips), stream);
    finish(stream);
  }

  void allocate_strips(std::size_t count, const Stream& stream) {
    strips = make_device_unique<StripNoise[]>(count, stream);
    strip_texture = Texture<float>({reinterpret_cast<float*>(strips.get()), count});
  }

  void finish(const Stream& stream) {
    stream.synchronize();
    view = {strips.get(), weights->get(), strip_texture.view(), pedestal_texture.view(), pedestals != nullptr};
  }
};

Conditions::Conditions(const ConditionsTables& tables, const Stream& stream)
    : origin_(tables.origin), unusable_gains_(std::ranges::count_if(tables.gain, std::not_fn(is_usable_gain))) {
  check_tables(tables);
  cabling_ = Cabling::in_module_order(tables.connections, stream);
  if (tables.noise.empty()) return;

  const CablingView& cabling = cabling_->host();
  shared_ = std::make_shared<Shared>();
  arrange(tables, tables.pedestals, cabling, shared_->pedestals);
  arrange(tables, tables.gain, cabling, shared_->weights, weight_of);
  shared_->weights.resize(cabling.shape.rows * apvs_per_channel, 1);
  auto all_good = std::make_unique<Strips>(reserve_in_huge_pages(tables.noise.size()), BadStrips(cabling.shape.rows));
  arrange(tables, tables.noise, cabling, all_good->table, [](float noise) { return StripNoise{std::fabs(noise)}; });
  const std::shared_ptr<Strips> strips = shared_->lend(std::move(all_good), bad_strips_of(tables, cabling));
  strips_ = strips;
  host_ = {strips->table, shared_->weights, shared_->pedestals};
  if constexpr (with_cuda) {
    if (stream.has_gpu()) device_ = std::make_shared<const OnDevice>(host_, strips->table, stream);
  }
}

Conditions::Conditions(const Conditions& other, BadStrips bad, [[maybe_unused]] const Stream& stream)
    : Conditions(other) {
  require_noise();
  std::unique_ptr<Strips> spare = shared_->exchange_spare(nullptr);
  strips_ = shared_->lend(spare ? std::move(spare) : other.strips_->copy(), std::move(bad));
  host_.strips = strips_->table;
  if constexpr (with_cuda) {
    if (device_) device_ = std::make_shared<const OnDevice>(*other.device_, strips_->flagged, stream);
  }
}

void Conditions::prepare_change() const {
  if (shared_) shared_->exchange_spare(strips_->copy());
}

void Conditions::require_noise() const {
  if (!host_.strips.empty()) return;
  throw ConfigError(origin_ + " has a cabling but no noise, which clustering and zero suppression need");
}

const HostCalibrations& Conditions::host() const {
  require_noise();
  return host_;
}

const DeviceCalibrations& Conditions::device() const {
  require_noise();
  if (!device_) throw DeviceError("the conditions were made without a GPU, and are wanted on one");
  return device_->view;
}

void Conditions::require_cabling(const std::shared_ptr<const Cabling>& cabling) const {
  if (cabling != cabling_) throw ConfigError("the digis were not unpacked with the cabling of " + origin_);
}

void Conditions::require_pedestals(std::uint32_t row) const {
  const std::size_t first = std::size_t{row} * strips_per_channel;
  if (!host_.pedestals.empty() && host_.pedestals[first] != ConditionsTables::no_pedestal) return;
  const CablingView& cabling = cabling_->host();
  throw ConfigError(fmt::format(
      "FED {} channel {} (detid {}) delivers virgin raw data, but {} has no pedestals for it; see --pedestals",
      cabling.fed(row), cabling.channel(row), cabling.detid[row], origin_));
}

}  // namespace stripunpack
