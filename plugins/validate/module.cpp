#include <fmt/core.h>

#include "dataformats/compare.hpp"
#include "dataformats/event_name.hpp"
#include "engine/plugin.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class Validate final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module whose products are tested");
    parameters.text("against", against_, "the module whose products are right");
    parameters.integer("show", most_shown_, 0, 1000000, "how many differences to print");
  }

  void start(Job& job) override {
    const std::vector<ProductEntry> tested = job.products_of("input", input_);
    for (const ProductEntry& right : job.products_of("against", against_)) {
      const auto same = std::ranges::find(tested, right.description, &ProductEntry::description);
      if (same == tested.end()) continue;
      checks_.push_back(
          {right.description->counted, job.consumes(*same, Place::host), job.consumes(right, Place::host)});
    }
    if (input_ == against_) job.reject("against", "a module cannot be validated against itself");
    const auto& recipes = job.state().reference_recipes;
    if (recipes.contains(input_) && recipes.contains(against_) && recipes.at(input_) == recipes.at(against_))
      job.reject("against",
                 "this would compare the reference back end with itself, which cannot fail; test cpu or cuda");
    if (checks_.empty())
      job.reject("against", fmt::format("'{}' and '{}' have no product to compare", input_, against_));
  }

  void write(Batch& batch) override {
    events_ += batch.events.size();
    for (std::uint32_t event = 0; event < batch.events.size(); ++event) {
      for (Check& check : checks_) {
        const AnyView got = batch.host_view(check.got);
        const AnyView expected = batch.host_view(check.expected);
        if (got.cabling.in_module_order() != expected.cabling.in_module_order())
          throw ConfigError(fmt::format("only one of '{}' and '{}' follows the cabling", input_, against_));
        const Comparison comparison = compare(got, event, expected, event);
        check.values += comparison.values;
        for (const std::string& difference : comparison.differences) {
          if (differences_++ < most_shown_)
            print(fmt::format("event {} {} differ at {}\n", name_of(batch.events[event]), check.what, difference));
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
    std::size_t got;
    std::size_t expected;
    std::uint64_t values = 0;
  };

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
