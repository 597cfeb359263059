
#include "engine/plugin.hpp"
#include "plugins/dump/lines.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class Dump final : public Module {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module whose product is printed");
    std::vector<std::string> names;
    for (const Description* product : described_products()) {
      for (const TableType& table : product->tables) {
        names.emplace_back(table.name);
        choices_.push_back({product, &table});
      }
    }
    names.emplace_back("module_digis");
    choices_.push_back(choices_.front());
    parameters.choice("what", 0, names, "what to print", [this, names](std::size_t index) {
      what_ = names[index];
      chosen_ = index;
    });
    parameters.flag("barycenter", with_barycenter_,
                    "add each cluster's charge, and its barycenter as the bits of a float");
  }

  void start(Job& job) override {
    if (is_by_module() && !job.has_conditions()) {
      job.reject("what", "modules need a cabling; give --conditions, or a `conditions` section");
    }
    if (with_barycenter_ && what_ != "clusters") job.reject("barycenter", "only clusters have a barycenter");
    product_ = job.consumes("input", input_, choices_[chosen_].product->type, Place::host);
  }

  void write(Batch& batch) override {
    const AnyView view = batch.host_view(product_);
    if (is_by_module() && !view.cabling.in_module_order())
      throw ConfigError(input_ + " has `cabling: false`, and so knows no modules");
    // Two products are not printed as they are stored, because their lines are those of CMSSW's results.
    const auto* digis = what_ == "digis" ? std::any_cast<DigisView>(&view.typed) : nullptr;
    const auto* clusters = what_ == "clusters" ? std::any_cast<ClustersView>(&view.typed) : nullptr;
    Table table;
    if (digis == nullptr && clusters == nullptr) choices_[chosen_].table->add_to(table, view);
    for (std::uint32_t event = 0; event < view.events; ++event) {
      const std::uint64_t number = batch.events[event].index;
      if (digis != nullptr) print(lines::digis(*digis, event, number));
      if (clusters != nullptr) print(lines::clusters(*clusters, event, number, with_barycenter_));
      if (!table.ends.empty()) print(lines::of_table(table, event, number));
    }
  }

 private:
  struct Choice {
    const Description* product;
    const TableType* table;
  };

  bool is_by_module() const { return what_ == "module_digis" || choices_[chosen_].table->needs_conditions; }

  std::string input_;
  std::string what_ = "digis";
  bool with_barycenter_ = false;
  std::vector<Choice> choices_;
  std::size_t chosen_ = 0;
  std::size_t product_ = 0;
};

void describe(Plugin& plugin) {
  plugin.add<Dump>("dump", "Prints a product on standard output, a line for each value.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
