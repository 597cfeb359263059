#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/status.hpp"
#include "include/stripunpack/result.hpp"
#include "pipeline/job.hpp"

namespace stripunpack {

/// What a `Result` owns.
struct api::Result::State {
  State(Stream given, std::size_t event_count) : stream(std::move(given)), events(event_count) {}

  template <class Visit>
  void for_each_product(Visit visit) {
    if (digis) visit(*digis);
    if (clusters) visit(*clusters);
    if (status) visit(*status);
  }

  /// Whatever has to outlive the products.
  std::shared_ptr<const void> owner;
  Stream stream;
  std::size_t events;
  std::optional<stripunpack::Digis> digis;
  std::optional<stripunpack::Clusters> clusters;
  std::optional<stripunpack::Status> status;
  /// One thread may set it while another takes device views.
  std::atomic<bool> is_on_host = false;
  bool is_on_device = false;
};

using Products = api::Result::State;

/// Reads all that a module of a pipeline makes, as a `Result`.
class ResultInput {
 public:
  /// `producer` is the value of the parameter `key`.
  ResultInput(Job& job, std::string_view key, std::string_view producer, Place place);

  Place place() const { return place_; }
  /// Queues the upload of what is wanted on the device and was made on the host.
  api::Result read(Batch& batch) const;

 private:
  Place place_;
  std::optional<Token<Digis>> digis_;
  std::optional<Token<Clusters>> clusters_;
  std::optional<Token<Status>> status_;
};

constexpr api::Memory memory_of(Place place) { return place == Place::host ? api::Memory::host : api::Memory::device; }

inline api::EventId to_api(const EventId& id) { return {id.index, id.run, id.lumi, id.event}; }

}  // namespace stripunpack
