#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "dataformats/channel_filter.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

/// The last one makes what is printed.
ChainSteps steps_for(const std::string& kind, const ChainFlags& chain) {
  if (kind.ends_with("clusters")) {
    ChainSteps steps = chain.to_clusters();
    if (kind != "clusters") steps.approximate.emplace();
    if (kind == "rebuilt-clusters") steps.rebuild.emplace();
    return steps;
  }
  if (kind == "suppressed") return {.unpack = chain.to_digis().unpack, .suppress = chain.settings_of("suppress")};
  return {.unpack = chain.settings_of("unpack")};
}

}  // namespace

ExitStatus dump_command(CommandLine& line, Registry& registry) {
  const std::vector<std::string> kinds{"digis",    "status",       "medians",    "suppressed",
                                       "clusters", "module-digis", "bad-modules"};
  std::string kind;
  std::vector<std::string> files;
  Section printing;
  bool approximates = false;
  bool rebuilds = false;
  ChainFlags chain;
  JobFlags job;
  line.argument("KIND", kind, fmt::format("one of {}", fmt::join(kinds, ", ")));
  line.arguments("FILE", files, true, "files of raw events");
  line.repeated("detid", printing, ChannelFilter::detid_help);
  line.repeated("fed", printing, ChannelFilter::fed_help);
  line.repeated("channel", printing, ChannelFilter::channel_help);
  line.collect(parameters_of(registry, "dump"), printing, "Options", {"input", "what"});
  Parameters own;
  own.flag("approximate", approximates, "clusters: print the form that RAW' stores");
  own.flag("from_approximate", rebuilds, "clusters: approximate them, and print what is rebuilt from that");
  line.assign(own);
  chain.declare(line, registry);
  job.declare(line);
  line.parse();

  if (std::ranges::count(kinds, kind) == 0)
    throw ConfigError(fmt::format("'{}' cannot be dumped; {}", kind, suggest(kind, kinds)));
  if (approximates && rebuilds) throw ConfigError("--approximate and --from-approximate exclude each other");
  if (approximates || rebuilds) {
    if (kind != "clusters") throw ConfigError("only clusters can be approximated");
    kind = rebuilds ? "rebuilt-clusters" : "approximate-clusters";
  }
  Config config = Config().replay(files);
  config.modules = build_chain(steps_for(kind, chain));
  if (kind == "medians") config.modules.front().set("medians", "true");
  chain.warn_of_unused(config);

  const std::string producer = config.modules.back().name;
  std::string what = kind == "suppressed" ? "digis" : kind;
  std::ranges::replace(what, '-', '_');
  Section& dump = config.add_module("dump", "dump");
  dump.settings = printing.settings;
  dump.set("input", producer);
  dump.set("what", what);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
