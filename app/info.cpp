#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "cuda_utils/context.hpp"
#include "plugins/unpack/cpu/decode.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

/// A Markdown table, which also reads well enough in a terminal.
std::string describe_type(std::string_view name, std::string_view help, const std::vector<Parameter>& parameters) {
  std::string text = fmt::format("\n## {}\n\n{}\n", name, help);
  if (!parameters.empty()) text += "\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n";
  for (const Parameter& parameter : parameters) {
    text += fmt::format("| `{}` | {}{}{} | {} | {} |\n", parameter.name, name_of(parameter.kind),
                        parameter.range.empty() ? "" : ": ", parameter.range, parameter.fallback, parameter.help);
  }
  return text;
}

std::string describe_parameters(Registry& registry) {
  std::string text = "# Parameters\n\nThis is the output of `stripunpack info --parameters`.\n";
  text += describe_type("options", "The `options` section. Each key is also a flag.", option_parameters());
  for (const std::string& name : registry.type_names()) {
    const ComponentType& type = *registry.find(name);
    text += describe_type(name, type.help, type.parameters());
  }
  return text;
}

std::string describe_products() {
  std::string text = "# Products\n\nThis is the output of `stripunpack info --products`.\n";
  for (const Description* product : described_products()) {
    text += fmt::format("\n## {}\n\n| Column | Type | For each | Meaning |\n|---|---|---|---|\n", product->name);
    for (const Level& level : product->no_events.levels) {
      for (const AnyColumn& column : level.columns()) {
        text += fmt::format("| `{}` | uint{} | {}{} | {} |\n", column.name, 8 * column.value_bytes(), column.row,
                            column.is_offsets ? ", and one more" : "", column.meaning);
      }
    }
  }
  return text;
}

std::string describe_kernels(Registry& registry) {
  constexpr auto row = "{:<20}{:>8}{:>11}{:>8}{:>10}{:>7}{:>11}\n";
  std::string text = fmt::format(row, "kernel", "threads", "registers", "shared", "constant", "local", "occupancy");
  for (const Plugin& plugin : registry.plugins()) {
    if (!plugin.kernels) continue;
    for (const KernelAttributes& kernel : plugin.kernels()) {
      text += fmt::format(row, kernel.name, kernel.block_threads, kernel.registers, kernel.shared_bytes,
                          kernel.constant_bytes, kernel.local_bytes, fmt::format("{:.0f}%", 100 * kernel.occupancy));
    }
  }
  return text;
}

std::string describe_build(Registry& registry, int device) {
  std::string text = fmt::format("stripunpack {}, built with compiler {}, {} CUDA\n\n", STRIPUNPACK_VERSION,
                                 __VERSION__, with_cuda ? "with" : "without");
  text += fmt::format("back end reference: usable\nback end cpu: usable, with {}\n", cpu::instruction_set());
  try {
    const Context context({.device = device});
    text += fmt::format("back end cuda: usable, on GPU {} ({})\n\n{}", device, context.device_name(),
                        describe_kernels(registry));
  } catch (const DeviceError& error) {
    text += fmt::format("back end cuda: {}; so its kernels cannot be queried\n", error.what());
  }
  text += '\n';
  for (const Plugin& plugin : registry.plugins()) {
    std::vector<std::string_view> types(plugin.types.size());
    std::ranges::transform(plugin.types, types.begin(), &ComponentType::name);
    text += fmt::format("plugin {}: {}\n", plugin.name, fmt::join(types, ", "));
  }
  return text + '\n';
}

}  // namespace

ExitStatus info_command(CommandLine& line, Registry& registry) {
  bool only_parameters = false;
  bool only_products = false;
  int device = 0;
  Parameters own;
  own.flag("parameters", only_parameters, "print only the parameters of all types, as Markdown");
  own.flag("products", only_products, "print only the columns of all products, as Markdown");
  own.integer("device", device, 0, 255, "the GPU to ask about");
  line.assign(own);
  line.parse();

  if (!only_parameters && !only_products) print(describe_build(registry, device));
  print(only_products ? describe_products() : describe_parameters(registry));
  return ExitStatus::done;
}

}  // namespace stripunpack
