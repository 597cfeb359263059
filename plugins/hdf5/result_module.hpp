#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/component.hpp"
#include "io/results/result_writer.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

/// Writes the tables of described products. The modules `hdf5` and `root` differ only in how they create the file.
class ResultModule : public Module {
 public:
  using Create = std::unique_ptr<ResultFile> (*)(const PendingFile& output, unsigned compression);

  ResultModule(OutputFormat format, Create create, unsigned default_compression)
      : format_(format), create_(create), compression_(default_compression) {}

  void declare(Parameters& parameters) override;
  void start(Job& job) override;
  void write(Batch& batch) override;
  void finish(Report& report) override;

 private:
  struct TableSource {
    ProductEntry product;
    const TableType* type;
  };

  std::vector<ProductEntry> choose_products(const Job& job) const;

  OutputFormat format_;
  Create create_;
  std::string path_;
  std::vector<std::string> products_;
  unsigned compression_;
  bool force_ = false;

  const JobState* job_ = nullptr;
  std::vector<TableSource> sources_;  ///< for each table
  std::uint64_t events_ = 0;
  std::optional<PendingFile> output_;
  std::optional<ResultWriter> writer_;
};

}  // namespace stripunpack
