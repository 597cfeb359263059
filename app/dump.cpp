#include <fmt/format.h>

#include <algorithm>

#include "app/chain_flags.hpp"
#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

class DumpCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& registry) override {
    line.argument("KIND", kind_, fmt::format("one of {}", fmt::join(kinds_, ", ")));
    line.arguments("FILE", files_, true, "files of raw events");
    line.collect(parameters_of(registry, "dump"), printing_, "Options", {"input", "what"});
    chain_.declare(line, registry);
    job_.declare(line);
  }

  ExitStatus run(Registry& registry) override {
    if (std::ranges::count(kinds_, kind_) == 0)
      throw ConfigError(fmt::format("'{}' cannot be dumped; {}", kind_, suggest(kind_, kinds_)));
    Config config = replay_config(files_);
    config.modules = build_chain(steps());
    if (kind_ == "medians") config.modules.front().set("medians", "true");
    chain_.warn_of_unused(config);

    const std::string producer = config.modules.back().name;
    std::string what = kind_ == "suppressed" ? "digis" : kind_;
    std::ranges::replace(what, '-', '_');
    Section& dump = config.add_module("dump", "dump");
    dump.settings = printing_.settings;
    dump.set("input", producer);
    dump.set("what", what);
    return job_.run(std::move(config), registry);
  }

 private:
  /// The last one makes what is printed.
  ChainSteps steps() const {
    if (kind_ == "clusters") return chain_.to_clusters();
    if (kind_ == "suppressed") return {.unpack = chain_.to_digis().unpack, .suppress = chain_.settings_of("suppress")};
    return {.unpack = chain_.settings_of("unpack")};
  }

  const std::vector<std::string> kinds_{"digis",    "status",       "medians",    "suppressed",
                                        "clusters", "module-digis", "bad-modules"};
  std::string kind_;
  std::vector<std::string> files_;
  Section printing_;
  ChainFlags chain_;
  JobFlags job_;
};

}  // namespace

std::unique_ptr<Command> make_dump_command() { return std::make_unique<DumpCommand>(); }

}  // namespace stripunpack
