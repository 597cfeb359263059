#pragma once

#include <memory>
#include <span>
#include <string>

#include "dataformats/event_id.hpp"
#include "io/results/recycler.hpp"
#include "io/results/result_file.hpp"

namespace stripunpack {

/// Writes blocks of flat tables to a file, and at the end its notes.
class ResultWriter {
 public:
  explicit ResultWriter(std::unique_ptr<ResultFile> file) : file_(std::move(file)) {}

  /// A block without rows, which may have the tables of an earlier one. Safe from any thread.
  std::shared_ptr<ResultBlock> new_block();
  void append(const std::shared_ptr<const ResultBlock>& block);
  /// False once it has thrown.
  bool is_sound() const { return file_ != nullptr; }
  /// `configuration` is the pipeline as YAML.
  void close(const std::string& configuration, bool is_complete);

 private:
  Recycler<ResultBlock> blocks_;
  std::unique_ptr<ResultFile> file_;  ///< last, since it holds blocks
};

/// The notes of a file that this program writes.
ResultNotes result_notes(const std::string& configuration, bool is_complete);

/// Adds rows to a block's table of `events`.
void add_events(std::span<const EventId> events, Table& ids);

}  // namespace stripunpack
