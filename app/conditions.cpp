#include <array>
#include <limits>

#include "app/commands.hpp"
#include "io/conditions/describe_conditions.hpp"
#include "io/conditions/hdf5_conditions.hpp"
#include "io/conditions/read_conditions.hpp"
#include "io/import/import.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class ImportCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& /*registry*/) override {
    line.arguments("FILE", files(Role::by_content), false, "trees, logs, dumps, cabling tables or conditions files");
    line.repeated("-o,--output", outputs_, "the HDF5 file to write");
    line.repeated("--noise", files(Role::noise),
                  "a log of SiStripNoisesReader, `fed channel n0,...,n255` or `detid strip noise`");
    line.repeated("--pedestals", files(Role::pedestals),
                  "a log of SiStripPedestalsReader, `fed channel p0,...,p255` or `detid strip pedestal`");
    line.repeated("--g1", files(Role::g1),
                  "the file of SiStripApvGainReader for G1, or tick marks: `detid apv height`");
    line.repeated("--g2", files(Role::g2), "the file of SiStripApvGainReader for G2, or `detid apv gain`");
    line.repeated("--bad", files(Role::bad), "bad strips as `detid strip flag`, counted from 1");
    Parameters own;
    own.integer("run", run_, 0, std::numeric_limits<std::uint32_t>::max(),
                "the run to take from a quality report with several ranges");
    own.flag("force", force_, "replace a file that exists");
    line.assign(own);
  }

  ExitStatus run(Registry& /*registry*/) override {
    if (outputs_.size() != 1) throw ConfigError("give the file to write once, as -o FILE.h5");
    std::vector<dumps::FileToImport> inputs;
    for (std::size_t role = 0; role < files_.size(); ++role) {
      require_other_file(outputs_[0], files_[role], "an input");
      for (const std::string& path : files_[role]) inputs.push_back({path, static_cast<Role>(role)});
    }
    if (inputs.empty()) throw ConfigError("no file to import is given");
    PendingFile output(outputs_[0], OutputFormat::hdf5, force_);
    const dumps::MergedConditions merged = dumps::import_conditions(inputs, run_);
    write_hdf5_conditions(merged.tables, output);
    print(merged.coverage);
    return ExitStatus::done;
  }

 private:
  using Role = dumps::Role;

  std::vector<std::string>& files(Role role) { return files_[static_cast<std::size_t>(role)]; }

  std::array<std::vector<std::string>, static_cast<std::size_t>(Role::bad) + 1> files_;
  std::vector<std::string> outputs_;
  std::optional<std::uint32_t> run_;
  bool force_ = false;
};

class ShowCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& /*registry*/) override {
    line.argument("FILE", path_, "HDF5, the toy layout (.bin) or a cabling table");
  }

  ExitStatus run(Registry& /*registry*/) override {
    const ConditionsTables tables = read_conditions(path_);
    check_tables(tables);
    print(describe_conditions(tables));
    return ExitStatus::done;
  }

 private:
  std::string path_;
};

}  // namespace

std::unique_ptr<Command> make_conditions_import_command() { return std::make_unique<ImportCommand>(); }
std::unique_ptr<Command> make_conditions_show_command() { return std::make_unique<ShowCommand>(); }

}  // namespace stripunpack
