#pragma once

#include <atomic>
#include <memory>
#include <span>

#include "engine/job.hpp"
#include "stripunpack/result.hpp"

namespace stripunpack {

/// What a `Result` owns.
struct api::Result::State {
  /// Shares the products of `batch`, which are in `place` or are uploaded to it.
  State(const stripunpack::Batch& batch, std::span<const ProductEntry> entries, Place place);

  /// Queues what `cluster_count` needs of clusters that stay on the device. `memory` is a stream `for_held_memory`.
  void start_count(const Stream& memory);

  /// Whatever has to outlive the products.
  std::shared_ptr<const void> owner;
  /// The GPU, unless the threads that use the result have it as their current one.
  std::optional<int> device;
  Stream stream;
  std::size_t events;
  std::vector<std::pair<std::string, std::shared_ptr<DescribedProduct>>> products;
  /// What the user set to choose these products, if a message should name it.
  std::string chosen_by;
  /// One thread may set it while another takes device views.
  std::atomic<bool> is_on_host;
  bool is_on_device;
  host_ptr<std::uint32_t[]> cluster_counts;
  std::atomic<bool> is_finished = false;
};

constexpr api::Memory memory_of(Place place) { return place == Place::host ? api::Memory::host : api::Memory::device; }

inline api::EventId to_api(const EventId& id) { return {id.index, id.run, id.lumi, id.event}; }

inline api::Layout to_api(const CablingView& cabling) {
  return {cabling.shape.rows, cabling.shape.modules, cabling.input.data(), cabling.detid.data(),
          cabling.module_offsets.data()};
}

}  // namespace stripunpack
