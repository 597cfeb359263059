#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

#include "pipeline/run_job.hpp"
#include "python/binding/components.hpp"

namespace stripunpack::python {

/// What a pipeline is to deliver: nothing, one module's products for each event, or all products for each batch.
struct Wanted {
  std::optional<std::string> module;
  bool batches = false;
  Place place = Place::host;
};

struct Delivery {
  std::vector<EventId> events;
  std::shared_ptr<const Conditions> conditions;
  /// Batches on the host come as tables, and all else as a result.
  std::vector<BatchTable> tables;
  std::optional<api::Result> result;
};

/// A pipeline on a thread of its own, which never needs the interpreter. The caller's stays free to see a Ctrl-C.
class Running {
 public:
  /// `conditions`, if given, are used in place of a file.
  Running(Config config, const Wanted& wanted, const std::optional<api::Conditions>& conditions);
  /// Ends the job as a failure, if it has not ended, so that no output looks complete.
  ~Running();
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;

  /// Where the products are delivered, if not on the host.
  std::optional<int> device() const { return device_; }
  /// Whether `take` has an answer.
  bool wait_for(std::chrono::milliseconds time);
  /// Nothing once the job has ended.
  std::optional<Delivery> take();
  /// Once it has ended, as JSON.
  std::string summary() const { return summary_.value().to_json(); }
  void stop();
  /// For the end of the process, which must not destroy what their threads use.
  static void stop_all();

 private:
  Summary run(Pipeline& pipeline, const Config& config, const Wanted& wanted);
  /// Waits while the reader is behind. Throws once the job is stopped.
  void deliver(std::optional<Delivery> delivery);

  std::optional<int> device_;
  Registry registry_;
  LaidOutTables tables_;

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Delivery> waiting_;
  bool is_stopped_ = false;
  std::optional<Summary> summary_;
  std::once_flag joined_;
  std::thread thread_;
};

}  // namespace stripunpack::python
