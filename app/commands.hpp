#pragma once

#include "app/command_line.hpp"
#include "pipeline/registry.hpp"

// Each command binds its arguments and flags to variables, parses the line, and runs.

namespace stripunpack {

ExitStatus run_command(CommandLine& line, Registry& registry);
ExitStatus dump_command(CommandLine& line, Registry& registry);
ExitStatus validate_command(CommandLine& line, Registry& registry);
ExitStatus compare_command(CommandLine& line, Registry& registry);
ExitStatus generate_command(CommandLine& line, Registry& registry);
ExitStatus inspect_command(CommandLine& line, Registry& registry);
ExitStatus convert_command(CommandLine& line, Registry& registry);
ExitStatus repack_command(CommandLine& line, Registry& registry);
ExitStatus merge_command(CommandLine& line, Registry& registry);
ExitStatus conditions_import_command(CommandLine& line, Registry& registry);
ExitStatus conditions_show_command(CommandLine& line, Registry& registry);
ExitStatus report_command(CommandLine& line, Registry& registry);
ExitStatus plot_command(CommandLine& line, Registry& registry);
ExitStatus calibrate_command(CommandLine& line, Registry& registry);
ExitStatus bench_command(CommandLine& line, Registry& registry);
ExitStatus info_command(CommandLine& line, Registry& registry);

}  // namespace stripunpack
