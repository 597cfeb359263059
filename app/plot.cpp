#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "io/conditions/read_conditions.hpp"

namespace stripunpack {

ExitStatus plot_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  std::vector<std::string> outputs;
  Section plot{.name = "plot", .type = "plot"};
  ChainFlags chain(true);
  JobFlags job;
  line.arguments("FILE", files, true, "files of raw events; the first 20 are drawn, or those of --select and --events");
  line.repeated("-o,--output", outputs, "the page to write (default plot.html)");
  chain.declare(line, registry);
  line.collect(parameters_of(registry, "plot"), plot, "Options", {"input", "suppressed", "clusters", "file"});
  job.declare(line);
  line.parse();

  if (outputs.size() > 1) throw ConfigError("give the page to write once, as -o FILE.html");
  Config config = Config().replay(files);
  if (!job.selects_events()) config.options.set("events", "20");
  ChainSteps steps = chain.to_digis();
  const bool has_noise = !job.conditions_file().empty() && !read_conditions(job.conditions_file()).noise.empty();
  if (has_noise) steps.suppress = chain.settings_of("suppress");
  config.modules = build_chain(steps);
  config.modules.front().set("medians", "true");
  plot.set("input", config.modules.front().name);
  plot.set("file", outputs.empty() ? "plot.html" : outputs.front());
  if (has_noise) {
    plot.set("suppressed", config.modules.back().name);
    const Section& clusterizer = config.modules.emplace_back(build_chain(chain.to_clusters()).back());
    plot.set("clusters", clusterizer.name);
    for (const char* key : {"channel_threshold", "seed_threshold"}) {
      if (const Setting* threshold = clusterizer.find(key)) plot.set(*threshold);
    }
  }
  chain.warn_of_unused(config);
  config.modules.push_back(plot);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
