#include <csignal>

#include "app/commands.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

ExitStatus run_program(std::span<char*> arguments) {
  Registry registry;
  CommandLine line(arguments, "Turns the raw data of the CMS strip tracker into digis and clusters.");
  std::function<ExitStatus()> chosen;
  const auto add = [&](CommandLine& parent, const std::string& name, auto* command, const std::string& help) {
    CommandLine own = parent.subcommand(name, help);
    if (own.is_named()) chosen = [command, own, &registry]() mutable { return command(own, registry); };
  };
  add(line, "run", run_command, "Run a pipeline from a YAML file");
  add(line, "dump", dump_command, "Print digis, status, medians or clusters as text");
  add(line, "validate", validate_command, "Compare a back end with the reference, value by value");
  add(line, "compare", compare_command, "Find the lost, gained and changed clusters between two results");
  add(line, "generate", generate_command, "Write simulated events, and on request their conditions");
  add(line, "inspect", inspect_command, "Show what a file of raw events holds");
  add(line, "convert", convert_command, "Copy the events of any files to one FRD file");
  add(line, "repack", repack_command, "Suppress hybrid data, or emulate them, and write the FEDs anew");
  add(line, "merge", merge_command, "Join result files into one");
  CommandLine conditions = line.subcommand("conditions", "Work with conditions files");
  add(conditions, "import", conditions_import_command, "Make a conditions file from CMS's database, or from dumps");
  add(conditions, "show", conditions_show_command, "Check and summarise a conditions file, or list a database");
  add(line, "report", report_command, "Write a data-quality report, from raw events or saved results");
  add(line, "plot", plot_command, "Draw the strips and clusters of one module");
  add(line, "calibrate", calibrate_command, "Make conditions from a pedestal run");
  add(line, "bench", bench_command, "Measure the speed on the events of a file");
  add(line, "info", info_command, "Show the build, back ends, plugins, parameters and kernels");
  if (!chosen) line.parse();  // it shows the help, or says what is wrong
  return chosen();
}

}  // namespace
}  // namespace stripunpack

int main(int count, char** arguments) {
  using namespace stripunpack;
  reserve_standard_streams();
  // A closed pipe, or a file past the size limit, becomes an error of the write.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  try {
    return static_cast<int>(run_program({arguments, static_cast<std::size_t>(count)}));
  } catch (const CommandLine::HelpWasShown&) {
    return 0;
  } catch (const Error& error) {
    log::error(error.what());
    return static_cast<int>(error.status());
  } catch (const std::exception& error) {
    log::error(error.what());
    return static_cast<int>(ExitStatus::device);
  }
}
