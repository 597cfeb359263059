#include <functional>

#include "pipeline/plugin.hpp"
#include "plugins/dump/lines.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

class Dump final : public Writer {
 public:
  void declare(Parameters& parameters) override {
    parameters.text("input", input_, "the module whose product is printed");
    parameters.choice("what", what_, {"digis", "module_digis", "status", "bad_modules", "medians", "clusters"},
                      "what to print");
    parameters.flag("barycenter", with_barycenter_,
                    "add each cluster's charge, and its barycenter as the bits of a float");
  }

  void start(Job& job) override {
    if ((what_ == What::module_digis || what_ == What::bad_modules) && job.conditions() == nullptr) {
      job.reject("what", "modules need a cabling; give --conditions, or a `conditions` section");
    }
    if (with_barycenter_ && what_ != What::clusters) job.reject("barycenter", "only clusters have a barycenter");
    switch (what_) {
      case What::digis: return prints<Digis>(job, lines::digis);
      case What::module_digis: return prints<Digis>(job, lines::module_digis);
      case What::status: return prints<Status>(job, lines::status);
      case What::bad_modules: return prints<Status>(job, lines::bad_modules);
      case What::medians: return prints<Medians>(job, lines::medians);
      case What::clusters:
        return prints<Clusters>(job, [this](const ClustersView& view, lines::Event event) {
          return lines::clusters(view, event, with_barycenter_);
        });
    }
  }

  void write(Batch& batch) override {
    for (std::uint32_t i = 0; i < batch.events.size(); ++i) print(text_of_(batch, {i, batch.events[i].index}));
  }

 private:
  enum class What : std::uint8_t { digis, module_digis, status, bad_modules, medians, clusters };

  template <class T, class Format>
  void prints(Job& job, Format format) {
    const bool by_module = what_ == What::module_digis || what_ == What::bad_modules;
    text_of_ = [=, this, token = job.consumes<T>("input", input_, Place::host)](Batch& batch, lines::Event event) {
      const auto view = batch.get(token).host();
      if (by_module && !view.cabling.in_module_order())
        throw ConfigError(input_ + " has `cabling: false`, and so knows no modules");
      return format(view, event);
    };
  }

  std::string input_;
  What what_ = What::digis;
  bool with_barycenter_ = false;
  std::function<std::string(Batch&, lines::Event)> text_of_;
};

void describe(Plugin& plugin) {
  plugin.add<Dump>("dump", "Prints a product on standard output, a line for each value.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
