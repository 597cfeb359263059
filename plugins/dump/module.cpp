#include <fmt/compile.h>
#include <fmt/format.h>

#include <bit>

#include "dataformats/approximate_clusters.hpp"
#include "dataformats/clusters.hpp"
#include "dataformats/digis.hpp"
#include "dataformats/restored_apvs.hpp"
#include "dataformats/status.hpp"
#include "engine/plugin.hpp"
#include "plugins/dump/line_filter.hpp"
#include "plugins/dump/readout_check.hpp"
#include "support/log.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

// These give one event of a batch as lines of text, each of which begins with `number`.

/// The columns of each row, with names in place of codes.
std::string table_lines(const Table& table, const std::vector<bool>& kept, std::uint32_t event, std::uint64_t number) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::uint64_t row = event == 0 ? 0 : table.ends[event - 1]; row < table.ends[event]; ++row) {
    if (!kept[row]) continue;
    fmt::format_to(out, FMT_COMPILE("{}"), number);
    for (const TableColumn& column : table.columns) {
      std::visit(
          [&](const auto& values) {
            if (column.name_of != nullptr) return fmt::format_to(out, FMT_COMPILE(" {}"), column.name_of(values[row]));
            return fmt::format_to(out, FMT_COMPILE(" {}"), +values[row]);
          },
          column.values);
    }
    text.push_back('\n');
  }
  return fmt::to_string(text);
}

/// `event fed channel strip adc`, in the order of the FEDs whatever the cabling.
std::string digi_lines(const DigisView& digis, const LineFilter& filter, std::uint32_t event, std::uint64_t number) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::uint32_t input = 0; input < input_count; ++input) {
    const std::uint32_t row = digis.cabling.row_of_input[input];
    if (row == CablingView::no_row || !filter.has_input(input)) continue;
    const Range range = digis.of_row(event, row);
    for (std::uint32_t i = range.begin; i < range.end; ++i) {
      fmt::format_to(out, FMT_COMPILE("{} {} {} {} {}\n"), number, fed_of_input(input), channel_of_input(input),
                     digis.strip[i] - digis.cabling.first_strip(row), digis.adc[i]);
    }
  }
  return fmt::to_string(text);
}

std::span<const std::uint8_t> amplitudes_of(const ClustersView& clusters, std::uint32_t cluster) {
  return std::span(clusters.amplitudes)
      .subspan(clusters.amplitudes_of(cluster).begin, clusters.amplitudes_of(cluster).size());
}

std::vector<std::uint8_t> amplitudes_of(const RebuiltClustersView& clusters, std::uint32_t cluster) {
  std::vector amplitudes(clusters.size[cluster], clusters.amplitude[cluster]);
  return amplitudes;
}

/// `event detid first_strip adc,adc,...`, and on request the charge and the barycenter's bits in hexadecimal.
template <class View>
std::string cluster_lines(const View& clusters, const LineFilter& filter, std::uint32_t event, std::uint64_t number,
                          bool with_barycenter) {
  fmt::memory_buffer text;
  const fmt::appender out(text);
  for (std::uint32_t module = 0; module < clusters.shape.modules; ++module) {
    const Range range = clusters.of_module(event, module);
    for (std::uint32_t cluster = range.begin; cluster < range.end; ++cluster) {
      const std::uint32_t detid = clusters.cabling.module_detid(module);
      const auto amplitudes = amplitudes_of(clusters, cluster);
      if (!filter.has_strips(detid, clusters.first_strip[cluster], amplitudes.size())) continue;
      fmt::format_to(out, FMT_COMPILE("{} {} {}"), number, detid, clusters.first_strip[cluster]);
      for (std::size_t i = 0; i < amplitudes.size(); ++i)
        fmt::format_to(out, FMT_COMPILE("{}{}"), i == 0 ? ' ' : ',', amplitudes[i]);
      if (with_barycenter) {
        fmt::format_to(out, FMT_COMPILE(" {} {:08x}"), clusters.charge(cluster),
                       std::bit_cast<std::uint32_t>(clusters.barycenter(cluster)));
      }
      text.push_back('\n');
    }
  }
  return fmt::to_string(text);
}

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
    parameters.list("detid", lists_.detids, ChannelFilter::detid_help);
    parameters.list("fed", lists_.feds, ChannelFilter::fed_help);
    parameters.list("channel", lists_.channels, ChannelFilter::channel_help);
  }

  void start(Job& job) override {
    if (is_by_module() && !job.has_conditions()) {
      job.reject(lists_.detids.empty() ? "what" : "detid",
                 "modules need a cabling; give --conditions, or a `conditions` section");
    }
    if (!lists_.is_empty()) wanted_.emplace(lists_);
    if (with_barycenter_ && what_ != "clusters" && what_ != "rebuilt_clusters")
      job.reject("barycenter", "only clusters, and those rebuilt from approximate ones, have a barycenter");
    product_ = job.consumes("input", input_, choices_[chosen_].product->type, Place::host);
    const auto& products = job.state().products;
    const auto raw = std::ranges::find(products, RawEvent::name, &ProductEntry::type);
    if (const auto data = limited_data(job); data && raw != products.end()) {
      raw_ = {job.consumes(*raw, Place::host)};
      check_.emplace(*data);
    }
  }

  void write(Batch& batch) override {
    const AnyView view = batch.host_view(product_);
    if (is_by_module() && !view.cabling.in_module_order())
      throw ConfigError(input_ + " has `cabling: false`, and so knows no modules");
    if (const auto& cabled = batch.conditions; wanted_ && (!filter_conditions_ || cabled != *filter_conditions_)) {
      filter_ = {*wanted_, view.cabling};
      filter_conditions_ = cabled;
    }
    // Three products are not printed as they are stored, because their lines are those of CMSSW's results.
    const auto* digis = what_ == "digis" ? std::any_cast<DigisView>(&view.typed) : nullptr;
    const auto* clusters = what_ == "clusters" ? std::any_cast<ClustersView>(&view.typed) : nullptr;
    const auto* rebuilt = std::any_cast<RebuiltClustersView>(&view.typed);
    Table table;
    if (digis == nullptr && clusters == nullptr && rebuilt == nullptr) choices_[chosen_].table->add_to(table, view);
    const std::vector<bool> kept = table.ends.empty() ? std::vector<bool>() : filter_.rows_of(table);
    for (std::uint32_t event = 0; event < view.events; ++event) {
      const std::uint64_t number = batch.events[event].index;
      if (digis != nullptr) show(digi_lines(*digis, filter_, event, number));
      if (clusters != nullptr) show(cluster_lines(*clusters, filter_, event, number, with_barycenter_));
      if (rebuilt != nullptr) show(cluster_lines(*rebuilt, filter_, event, number, with_barycenter_));
      if (!table.ends.empty()) show(table_lines(table, kept, event, number));
    }
    if (check_) check_->add(batch.get(raw_).host());
  }

  void finish(Report& /*report*/) override {
    if (check_ && !check_->finding().empty()) log::warn("the dump is empty: " + std::string(check_->finding()));
  }

 private:
  struct Choice {
    const Description* product;
    const TableType* table;
  };

  bool is_by_module() const {
    return what_ == "module_digis" || choices_[chosen_].table->needs_conditions || !lists_.detids.empty();
  }

  /// What is printed, if some readout modes do not give it.
  std::optional<ReadoutCheck::Data> limited_data(const Job& job) const {
    using enum ReadoutCheck::Data;
    if (what_ == "medians") return medians;
    if (choices_[chosen_].product == &StatusView::description()) return std::nullopt;
    // Digis that come without a status were not read from the FEDs. Hybrid suppression takes all modes.
    if (job.offers<Digis>(input_) && !job.offers<Status>(input_) && !job.offers<RestoredApvs>(input_))
      return suppressed_digis;
    return job.has_conditions() ? std::optional(strips_of_modules) : std::nullopt;
  }

  void show(const std::string& text) {
    if (!text.empty()) check_.reset();
    print(text);
  }

  std::string input_;
  std::string what_ = "digis";
  bool with_barycenter_ = false;
  ChannelFilter::Lists lists_;
  std::optional<ChannelFilter> wanted_;
  LineFilter filter_;
  std::optional<std::shared_ptr<const Conditions>> filter_conditions_;  ///< what `filter_` was made for
  std::vector<Choice> choices_;
  std::size_t chosen_ = 0;
  std::size_t product_ = 0;
  Token<RawEvent> raw_;
  std::optional<ReadoutCheck> check_;  ///< until something is printed
};

void describe(Plugin& plugin) {
  plugin.add<Dump>("dump", "Prints a product on standard output, a line for each value.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
