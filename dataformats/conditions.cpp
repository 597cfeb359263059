#include "dataformats/conditions.hpp"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>
#include <unordered_set>

#include "cuda_utils/host_registration.hpp"

namespace stripunpack {
namespace {

/// Clustering reads a little of every page of the noise, which small pages would make a miss in the TLB each time.
void resize_in_huge_pages(std::vector<StripNoise>& strips, std::size_t size) {
  constexpr std::size_t huge_page = 2U << 20U;
  strips.reserve(size);
  void* first = strips.data();
  std::size_t bytes = size * sizeof(StripNoise);
  if (std::align(huge_page, huge_page, first, bytes) != nullptr) ::madvise(first, bytes, MADV_HUGEPAGE);
  strips.resize(size);
}

HostCalibrations arrange(const ConditionsTables& tables, const CablingView& cabling) {
  HostCalibrations arranged;
  if (tables.noise.empty()) return arranged;
  resize_in_huge_pages(arranged.strips, tables.noise.size());
  arranged.weights.resize(tables.connections.size() * apvs_per_channel);
  arranged.pedestals.resize(tables.pedestals.size());
  const std::unordered_set<std::int64_t> bad_modules(tables.bad_modules.begin(), tables.bad_modules.end());

  for (std::size_t from_apv = 0; from_apv < arranged.weights.size(); ++from_apv) {
    const Connection& connection = tables.connections[from_apv / apvs_per_channel];
    const std::size_t row = cabling.row_of_input[input_of(connection.fed, connection.channel)];
    const std::size_t to_apv = (row * apvs_per_channel) + (from_apv % apvs_per_channel);
    const float gain = tables.gain.empty() ? 1.0F : tables.gain[from_apv];
    const bool all_bad = !is_usable_gain(gain) || bad_modules.contains(connection.detid);
    // A tiny gain saturates every amplitude as an infinite weight would, and 0 × infinity does not arise.
    arranged.weights[to_apv] = is_usable_gain(gain) ? std::min(1.0F / gain, std::numeric_limits<float>::max()) : 0.0F;

    const std::size_t from = from_apv * strips_per_apv;
    const std::size_t to = to_apv * strips_per_apv;
    for (std::size_t i = 0; i < strips_per_apv; ++i) {
      const bool bad = all_bad || (!tables.bad.empty() && tables.bad[from + i] != 0);
      arranged.strips[to + i] = {std::copysign(tables.noise[from + i], bad ? -1.0F : 1.0F)};
    }
    if (!tables.pedestals.empty()) std::copy_n(&tables.pedestals[from], strips_per_apv, &arranged.pedestals[to]);
  }
  return arranged;
}

}  // namespace

struct Conditions::OnDevice {
  device_ptr<StripNoise[]> strips;
  device_ptr<float[]> weights;
  device_ptr<std::uint16_t[]> pedestals;
  Texture<float> strip_texture;
  Texture<std::uint16_t> pedestal_texture;
  DeviceCalibrations view{};

  OnDevice(HostCalibrations& host, const Stream& stream)
      : strips(make_device_unique<StripNoise[]>(host.strips.size(), stream)),
        weights(make_device_unique<float[]>(host.weights.size(), stream)),
        strip_texture(DeviceSpan<float>{reinterpret_cast<float*>(strips.get()), host.strips.size()}) {
    // The largest table is pinned only while it travels.
    const HostRegistration pinned(std::as_writable_bytes(std::span(host.strips)));
    upload(span_of(strips), host.strips, host.strips.size(), stream);
    upload(span_of(weights), host.weights, host.weights.size(), stream);
    if (!host.pedestals.empty()) {
      const auto shape =
          Texture<std::uint16_t>::pitched(strips_per_channel, host.pedestals.size() / strips_per_channel);
      pedestals = make_device_unique<std::uint16_t[]>(shape.device_elements(), stream);
      upload(span_of(pedestals), host.pedestals, shape, stream);
      pedestal_texture = {span_of(pedestals), shape};
    }
    stream.synchronize();
    view = {strips.get(), weights.get(), strip_texture.view(), pedestal_texture.view(), pedestals != nullptr};
  }
};

Conditions::Conditions(const ConditionsTables& tables, const Stream& stream)
    : origin_(tables.origin), unusable_gains_(std::ranges::count_if(tables.gain, std::not_fn(is_usable_gain))) {
  check_tables(tables);
  cabling_ = Cabling::in_module_order(tables.connections, stream);
  host_ = arrange(tables, cabling_->host());
  if constexpr (with_cuda) {
    if (stream.has_gpu() && !host_.strips.empty()) device_ = std::make_shared<const OnDevice>(host_, stream);
  }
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
