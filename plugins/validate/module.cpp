#include <fmt/core.h>

#include <functional>

#include "pipeline/plugin.hpp"
#include "plugins/validate/compare.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class Validate final : public Writer {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module whose products are tested");
    parameters.text("against", against_, "the module whose products are right");
    parameters.integer("show", most_shown_, 0, 1000000, "how many differences to print");
  }

  void start(Job& job) override {
    job.require_producer("input", input_);
    job.require_producer("against", against_);
    if (input_ == against_) job.reject("against", "a module cannot be validated against itself");
    compares<Digis>(job, "digis");
    compares<Clusters>(job, "clusters");
    compares<Status>(job, "faults");
    compares<Medians>(job, "medians");
    if (checks_.empty())
      job.reject("against", fmt::format("'{}' and '{}' have no product to compare", input_, against_));
  }

  void write(Batch& batch) override {
    events_ += batch.events.size();
    for (std::uint32_t event = 0; event < batch.events.size(); ++event) {
      for (Check& check : checks_) {
        const Comparison comparison = check.compare(batch, event);
        check.values += comparison.values;
        for (const std::string& difference : comparison.differences) {
          if (differences_++ < most_shown_)
            print(fmt::format("event {} {} differ at {}\n", batch.events[event].index, check.what, difference));
        }
      }
    }
  }

  void finish(Report& report) override {
    if (events_ == 0 && !report.job_has_failed) throw ConfigError("there was no event to validate");
    for (const Check& check : checks_) report.add(check.what + " compared", check.values);
    report.add("differences", differences_);
    if (differences_ != 0) report.status = ExitStatus::difference;
  }

 private:
  struct Check {
    std::string what;
    std::function<Comparison(Batch&, std::uint32_t)> compare;
    std::uint64_t values = 0;
  };

  template <class T>
  void compares(Job& job, std::string what) {
    if (!job.offers<T>(input_) || !job.offers<T>(against_)) return;
    const Token<T> got = job.consumes<T>("input", input_, Place::host);
    const Token<T> expected = job.consumes<T>("against", against_, Place::host);
    checks_.push_back({std::move(what), [=, this](Batch& batch, std::uint32_t event) {
                         const auto ours = batch.get(got).host();
                         const auto theirs = batch.get(expected).host();
                         if (ours.cabling.in_module_order() != theirs.cabling.in_module_order()) {
                           throw ConfigError(
                               fmt::format("only one of '{}' and '{}' follows the cabling", input_, against_));
                         }
                         return compare(ours.single(event), theirs.single(event));
                       }});
  }

  std::string input_;
  std::string against_;
  std::uint64_t most_shown_ = 10;

  std::vector<Check> checks_;
  std::uint64_t events_ = 0;
  std::uint64_t differences_ = 0;
};

void describe(Plugin& plugin) {
  plugin.add<Validate>("validate", "Compares the products that two modules have in common, value by value.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
