#include "app/commands.hpp"
#include "app/job_flags.hpp"

namespace stripunpack {

ExitStatus convert_command(CommandLine& line, Registry& registry) {
  std::vector<std::string> files;
  Section record{.name = "record", .type = "record"};
  JobFlags job;
  line.arguments("FILE", files, true,
                 "IN... OUT: files of raw events, and the file to write: the toy layout if it ends in .bin, else FRD");
  line.collect(parameters_of(registry, "record"), record, "Options", {"input", "file", "packed"});
  job.declare(line);
  line.parse();

  if (files.size() < 2) throw ConfigError("convert needs the files to read, and then the file to write");
  const std::string& path = files.back();
  Config config = Config().replay({files.begin(), files.end() - 1});
  config.options.set("backend", "cpu");
  config.source.set("all_feds", "true");
  config.modules.emplace_back(record).set("file", path);
  return job.run(std::move(config), registry);
}

}  // namespace stripunpack
