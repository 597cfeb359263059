#pragma once

#include <memory>

#include "app/command_line.hpp"
#include "pipeline/registry.hpp"

namespace stripunpack {

/// A subcommand of the program.
class Command {
 public:
  virtual ~Command() = default;
  /// Binds arguments and flags to members.
  virtual void declare(CommandLine& line, Registry& registry) = 0;
  virtual ExitStatus run(Registry& registry) = 0;
};

std::unique_ptr<Command> make_run_command();
std::unique_ptr<Command> make_dump_command();
std::unique_ptr<Command> make_validate_command();
std::unique_ptr<Command> make_generate_command();
std::unique_ptr<Command> make_inspect_command();
std::unique_ptr<Command> make_convert_command();
std::unique_ptr<Command> make_conditions_import_command();
std::unique_ptr<Command> make_conditions_show_command();
std::unique_ptr<Command> make_report_command();
std::unique_ptr<Command> make_bench_command();
std::unique_ptr<Command> make_info_command();

}  // namespace stripunpack
