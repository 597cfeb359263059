#include "benchmarks/bench.hpp"

#include "app/commands.hpp"
#include "app/job_flags.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class BenchCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& /*registry*/) override {
    line.argument("FILE", request_.file, "raw events; the first 256 are used, in rotation");
    Parameters own;
    own.text("conditions", request_.conditions, "without them only unpacking is timed, in FED order");
    own.flag("partial_cabling", request_.partial_cabling, "go on although many channels with hits are not cabled");
    own.text("cases", request_.cases, "run only the cases whose names contain one of these words, separated by commas");
    own.flag("json", as_json_, "print JSON and not a table");
    line.assign(own);
    line.collect(option_parameters(), request_.options, "Job", {"skip", "events", "summary"});
  }

  ExitStatus run(Registry& registry) override {
    const bench::Results results = bench::run(request_, registry);
    print(as_json_ ? results.to_json() : results.to_text());
    return ExitStatus::done;
  }

 private:
  bench::Request request_;
  bool as_json_ = false;
};

}  // namespace

std::unique_ptr<Command> make_bench_command() { return std::make_unique<BenchCommand>(); }

}  // namespace stripunpack
