#include "benchmarks/workload.hpp"

#include <algorithm>
#include <cmath>

#include "dataformats/compare.hpp"
#include "io/conditions/read_conditions.hpp"
#include "io/raw/event_file.hpp"
#include "plugins/approximate/approximation.hpp"
#include "plugins/pack/packing.hpp"
#include "plugins/unpack/cabling_fit.hpp"

namespace stripunpack::bench {
namespace {

constexpr std::size_t most_distinct_events = 256;
/// Keeps the batches of nearly empty events within bounds: the tables of an event have about this size anyway.
constexpr double least_event_bytes = 100e3;

FedBuffers read_strip_feds(const StoredEvent& stored) {
  std::vector<std::uint8_t> room(stored.bytes);
  const EventData data = stored.read(room);
  if (!data.damage.empty()) throw FileError(data.damage);
  FedBuffers buffers;
  for (const FedData& fed : data.feds) {
    if (is_strip_fed(fed.id)) buffers.emplace_back(fed.id, std::vector(fed.bytes.begin(), fed.bytes.end()));
  }
  return buffers;
}

ClusterConfig cluster_config(TimedChain chain) {
  if (chain == TimedChain::trigger) return {.max_size = ClusterConfig::hlt_max_size};
  return {.remove_apv_shots = true,
          .suppression = {.pedestal_floor = false, .iterated_median = true, .restore_baseline = true}};
}

}  // namespace

Workload::Workload(const std::string& file, const std::string& conditions_file, bool partial_cabling,
                   const Context& context)
    : context_(context), stream_(context.make_stream()), conditions_file_(conditions_file) {
  const auto input = open_event_file(file);
  double bytes = 0;
  while (events_.size() < most_distinct_events && bytes < rotation_bytes) {
    const auto stored = input->next();
    if (!stored) break;
    for (const auto& [id, buffer] : events_.emplace_back(read_strip_feds(*stored)))
      bytes += static_cast<double>(buffer.size());
  }
  if (bytes == 0) throw FileError(file + ": there are no strip data to time");
  bytes_per_event_ = bytes / static_cast<double>(events_.size());

  if (!conditions_file.empty()) {
    const ConditionsTables tables = read_conditions(conditions_file);
    has_noise_ = !tables.noise.empty();
    conditions_ = std::make_shared<const Conditions>(tables, stream_);
    const auto fit = CablingFit::measure(gather_events(events_, 0, 1, stream_).host(), *conditions_, false);
    if (fit) fit->judge(partial_cabling);
  }
  cabling_ = conditions_ ? conditions_->cabling() : Cabling::in_fed_order(stream_);

  const auto unpack = runner(TimedChain::unpack, Backend::cpu, stream_);
  for (std::size_t i = 0; i < events_.size(); ++i) {
    RawEvent raw = gather_events(events_, i, 1, stream_);
    digis_per_event_ += std::get<Digis>(unpack(raw).product).host().shape.digis / static_cast<double>(events_.size());
  }
}

std::size_t Workload::events_in(double bytes) const {
  return static_cast<std::size_t>(std::ceil(bytes / std::max(bytes_per_event_, least_event_bytes)));
}

std::function<Output(RawEvent&)> Workload::runner(TimedChain chain, Backend backend, const Stream& stream) const {
  const auto unpacker = std::make_shared<Unpacker>(backend, UnpackConfig{}, stream);
  const auto clusterizer = std::make_shared<Clusterizer>(backend, cluster_config(chain), stream);
  const auto suppressor = std::make_shared<Suppressor>(backend, SuppressConfig{.hybrid = true}, stream);
  return [=, this](RawEvent& raw) -> Output {
    if (chain == TimedChain::trigger) {
      Clustered clustered = (*clusterizer)(raw, *conditions_);
      return {std::move(clustered.clusters), std::move(clustered.status)};
    }
    Unpacked unpacked = (*unpacker)(raw, cabling_);
    if (chain == TimedChain::unpack) return {std::move(unpacked.digis), std::move(unpacked.status)};
    if (chain == TimedChain::offline) return {(*clusterizer)(unpacked.digis, *conditions_), std::move(unpacked.status)};
    Digis digis = (*suppressor)(unpacked.digis, *conditions_, &unpacked.status).digis;
    Clusters clusters = (*clusterizer)(digis, *conditions_);
    Output output{approximate(backend, clusters, stream), std::move(unpacked.status)};
    if (chain == TimedChain::heavy_ion_repack) output.packed = pack(backend, raw, digis, stream);
    return output;
  };
}

void Workload::verify(Output output, TimedChain chain, std::uint64_t first, const Stream& stream) {
  const auto check = [&](auto& product) {
    product.fetch(stream);
    this->verify(product.host(), chain, first);
  };
  check(output.status);
  std::visit(check, output.product);
  if (output.packed) check(*output.packed);
}

void Workload::verify(const AnyView& got, TimedChain chain, std::uint64_t first) {
  for (std::uint32_t event = 0; event < got.events; ++event) {
    const Output& right = expected(chain, first + event);
    AnyView product = std::visit([](const auto& held) -> AnyView { return held.host(); }, right.product);
    if (got.typed.type() == typeid(StatusView)) product = right.status.host();
    if (got.typed.type() == typeid(PackedFedsView)) product = right.packed.value().host();
    const Comparison comparison = compare(got, event, product, 0);
    if (!comparison.differences.empty())
      throw Error(ExitStatus::difference,
                  "a timed output is not the reference's, at " + comparison.differences.front());
  }
}

const Output& Workload::expected(TimedChain chain, std::uint64_t event) {
  const std::pair key(chain, event % events_.size());
  if (!expected_.contains(key)) {
    RawEvent raw = gather_events(events_, key.second, 1, stream_);
    expected_.emplace(key, runner(chain, Backend::reference, stream_)(raw));
  }
  return expected_.at(key);
}

}  // namespace stripunpack::bench
