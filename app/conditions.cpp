#include <limits>
#include <map>

#include "app/commands.hpp"
#include "io/conditions/describe_conditions.hpp"
#include "io/conditions/hdf5_conditions.hpp"
#include "io/conditions/read_conditions.hpp"
#include "io/import/import.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

ExitStatus conditions_import_command(CommandLine& line, Registry& /*registry*/) {
  using dumps::Role;
  std::map<Role, std::vector<std::string>> files;
  std::vector<std::string> outputs;
  std::optional<std::uint32_t> run;
  bool force = false;
  line.arguments("FILE", files[Role::by_content], false, "trees, logs, dumps, cabling tables or conditions files");
  line.repeated("-o,--output", outputs, "the HDF5 file to write");
  line.repeated("--noise", files[Role::noise],
                "a log of SiStripNoisesReader, `fed channel n0,...,n255` or `detid strip noise`");
  line.repeated("--pedestals", files[Role::pedestals],
                "a log of SiStripPedestalsReader, `fed channel p0,...,p255` or `detid strip pedestal`");
  line.repeated("--g1", files[Role::g1], "the file of SiStripApvGainReader for G1, or tick marks: `detid apv height`");
  line.repeated("--g2", files[Role::g2], "the file of SiStripApvGainReader for G2, or `detid apv gain`");
  line.repeated("--bad", files[Role::bad], "bad strips as `detid strip flag`, counted from 1");
  Parameters own;
  own.integer("run", run, 0, std::numeric_limits<std::uint32_t>::max(),
              "the run to take from a quality report with several ranges");
  own.flag("force", force, "replace a file that exists");
  line.assign(own);
  line.parse();

  if (outputs.size() != 1) throw ConfigError("give the file to write once, as -o FILE.h5");
  std::vector<dumps::FileToImport> inputs;
  for (const auto& [role, paths] : files) {
    require_other_file(outputs[0], paths, "an input");
    for (const std::string& path : paths) inputs.push_back({path, role});
  }
  if (inputs.empty()) throw ConfigError("no file to import is given");
  PendingFile output(outputs[0], OutputFormat::hdf5, force);
  const dumps::MergedConditions merged = dumps::import_conditions(inputs, run);
  write_hdf5_conditions(merged.tables, output);
  print(merged.coverage);
  return ExitStatus::done;
}

ExitStatus conditions_show_command(CommandLine& line, Registry& /*registry*/) {
  std::string path;
  line.argument("FILE", path, "HDF5, the toy layout (.bin) or a cabling table");
  line.parse();

  const ConditionsTables tables = read_conditions(path);
  check_tables(tables);
  print(describe_conditions(tables));
  return ExitStatus::done;
}

}  // namespace stripunpack
