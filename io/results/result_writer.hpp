#pragma once

#include <future>
#include <memory>
#include <span>
#include <string>

#include "dataformats/event_id.hpp"
#include "io/results/result_file.hpp"

namespace stripunpack {

/// Gathers events in blocks of flat tables, and has one block written while the next is filled.
class ResultWriter {
 public:
  /// The `tables` have their names, and no columns yet.
  ResultWriter(std::unique_ptr<ResultFile> file, const std::vector<Table>& tables)
      : file_(std::move(file)), filling_{.tables = tables}, writing_(filling_) {}

  /// Returns the tables, to which the caller adds the same events.
  std::span<Table> add(std::span<const EventId> events);
  /// False once it has thrown.
  bool is_sound() const { return file_ != nullptr; }
  /// `configuration` is the pipeline as YAML.
  void close(const std::string& configuration, bool is_complete);

 private:
  void hand_over();
  void wait();

  std::unique_ptr<ResultFile> file_;
  ResultBlock filling_;
  ResultBlock writing_;
  std::future<void> written_;  ///< last, so that its thread ends first
};

}  // namespace stripunpack
