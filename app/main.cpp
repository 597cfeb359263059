#include <csignal>
#include <vector>

#include "app/commands.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

ExitStatus run_program(std::span<char*> arguments) {
  Registry registry;
  std::vector<std::unique_ptr<Command>> commands;
  Command* chosen = nullptr;
  const auto add = [&](CommandLine& parent, const std::string& name, std::unique_ptr<Command> made,
                       const std::string& help) {
    Command* command = commands.emplace_back(std::move(made)).get();
    CommandLine line = parent.subcommand(name, help, [&chosen, command] { chosen = command; });
    command->declare(line, registry);
  };
  const auto status = CommandLine::parse(
      arguments, "Turns the raw data of the CMS strip tracker into digis and clusters.", [&](CommandLine& line) {
        add(line, "run", make_run_command(), "Run a pipeline from a YAML file");
        add(line, "dump", make_dump_command(), "Print digis, status, medians or clusters as text");
        add(line, "validate", make_validate_command(), "Compare a back end with the reference, value by value");
        add(line, "generate", make_generate_command(), "Write simulated events, and on request their conditions");
        add(line, "inspect", make_inspect_command(), "Show what a file of raw events holds");
        add(line, "convert", make_convert_command(), "Copy the events of any files to one FRD file");
        CommandLine conditions = line.subcommand("conditions", "Work with conditions files");
        add(conditions, "import", make_conditions_import_command(), "Make a conditions file from the dumps of CMSSW");
        add(conditions, "show", make_conditions_show_command(), "Check a conditions file and summarise it");
        add(line, "report", make_report_command(), "Write a data-quality report, from raw events or saved results");
        add(line, "bench", make_bench_command(), "Measure the speed on the events of a file");
        add(line, "info", make_info_command(), "Show the build, back ends, plugins, parameters and kernels");
      });
  return status ? *status : chosen->run(registry);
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
  } catch (const Error& error) {
    log::error(error.what());
    return static_cast<int>(error.status());
  } catch (const std::exception& error) {
    log::error(error.what());
    return static_cast<int>(ExitStatus::device);
  }
}
