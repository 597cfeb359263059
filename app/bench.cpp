#include "benchmarks/bench.hpp"

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "support/output_file.hpp"

namespace stripunpack {

ExitStatus bench_command(CommandLine& line, Registry& registry) {
  bench::Request request;
  bool as_json = false;
  line.argument("FILE", request.file, "raw events; the first 256 are used, in rotation");
  Parameters own;
  own.text("conditions", request.conditions, "without them only unpacking is timed, in FED order");
  own.flag("partial_cabling", request.partial_cabling, "go on although many channels with hits are not cabled");
  own.flag("hybrid", request.hybrid, "time the heavy-ion chain in place of the other chains to clusters");
  own.text("cases", request.cases, "run only the cases whose names contain one of these words, separated by commas");
  own.flag("json", as_json, "print JSON and not a table");
  line.assign(own);
  line.collect(option_parameters(), request.options, "Job", {"skip", "events", "summary"});
  line.parse();

  const bench::Results results = bench::run(request, registry);
  print(as_json ? results.to_json() : results.to_text());
  return ExitStatus::done;
}

}  // namespace stripunpack
