#pragma once

#include <functional>
#include <future>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipeline/component.hpp"
#include "plugins/results/result_file.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

/// A writer of digis, clusters and status, but for its file format. It gathers events in blocks of flat tables, and has
/// one block written while it fills the next.
class ResultWriter : public Writer {
 public:
  void declare(Parameters& parameters) override;
  void start(Job& job) override;
  void write(Batch& batch) override;
  void finish(Report& report) override;

 protected:
  ResultWriter(OutputFormat format, unsigned default_compression)
      : format_(format), compression_(default_compression) {}
  /// Creates the file at the working path.
  virtual std::unique_ptr<ResultFile> create(const PendingFile& output, unsigned compression) const = 0;

 private:
  /// Adds a batch to a table. Without a batch it adds only the columns.
  using Filler = std::function<void(Batch*, ResultTable&)>;

  void choose_tables(Job& job);
  void add_status(Job& job, const std::string& module);
  template <class View>
  void add_table(Job& job, const std::string& module, ResultTable table, void (*flatten)(const View&, ResultTable&));
  void fill(Batch* batch);
  void hand_over();
  void wait();

  OutputFormat format_;
  std::string path_;
  std::vector<std::string> products_;
  unsigned compression_;
  bool force_ = false;

  std::string configuration_;
  std::vector<Filler> fillers_;
  std::uint64_t events_ = 0;
  std::optional<PendingFile> output_;
  std::unique_ptr<ResultFile> file_;  ///< null once it has failed
  ResultBlock filling_;
  ResultBlock writing_;
  std::future<void> written_;  ///< last, so that its thread ends first
};

}  // namespace stripunpack
