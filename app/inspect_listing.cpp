#include "app/inspect_listing.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>

#include "app/inspect_faults.hpp"
#include "app/inspect_fed.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

/// How many strip FEDs had each readout.
using Readouts = std::map<std::string, std::uint64_t>;

void count_readouts(std::span<const FedData> feds, Readouts& readouts) {
  for (const FedData& fed : feds) {
    if (is_strip_fed(fed.id)) ++readouts[readout_of(fed)];
  }
}

/// The channels of a unit that share a fault share its lines.
std::string fault_lines(const std::vector<FaultSite>& sites) {
  std::string text;
  for (auto site = sites.begin(); site != sites.end();) {
    const auto end =
        std::find_if(site + 1, sites.end(), [&, next = site->channel.value_or(0)](const FaultSite& other) mutable {
          return other.reason != site->reason || other.byte != site->byte || other.channel != ++next;
        });
    std::string where = site->channel ? fmt::format(" in channel {}", *site->channel) : "";
    if (end - site > 1) where = fmt::format(" in channels {}-{}", *site->channel, *(end - 1)->channel);
    text += fmt::format("    {:<22}{}{}, at byte {} of the buffer{}\n    {:<22}{}: {}\n",
                        concerns_whole_fed(site->reason) ? "fault_of_fed" : "fault_of_channel", name_of(site->reason),
                        where, site->byte,
                        site->byte_of_channel ? fmt::format(" and {} of the channel", *site->byte_of_channel) : "", "",
                        site->is_in_payload ? "in stream order" : "as stored", site->bytes);
    site = end;
  }
  return text;
}

nlohmann::json fault_objects(const std::vector<FaultSite>& sites) {
  const auto or_null = [](const auto& number) { return number ? nlohmann::json(*number) : nlohmann::json(); };
  nlohmann::json objects = nlohmann::json::array();
  for (const FaultSite& site : sites) {
    objects.push_back({{"reason", name_of(site.reason)},
                       {"channel", or_null(site.channel)},
                       {"byte", site.byte},
                       {"byte_of_channel", or_null(site.byte_of_channel)},
                       {"bytes", site.bytes}});
  }
  return objects;
}

class TextListing final : public Listing {
 public:
  TextListing(bool with_each_fed, const UnpackConfig& checks) : with_each_fed_(with_each_fed), checks_(checks) {}

  void add(const EventId& id, std::span<const FedData> feds, const FedData* decoded) override {
    Totals event;
    for (const FedData& fed : feds) event.add(fed);
    for (const FedData& fed : feds) all_.add(fed);
    count_readouts(feds, readouts_);
    last_ = id;
    if (++events_ <= most_listed || decoded != nullptr)
      listed_ += fmt::format("event {}: {}{}\n", id.index, has_numbers(id) ? name_of(id) + ", " : "", event.text());
    if (events_ == 1) first_ = id;
    if (decoded != nullptr) {
      listed_ += fmt::format("  FED {}\n", decoded->id);
      for (const auto& [name, value] : decode_headers(*decoded, checks_))
        listed_ += fmt::format("    {:<22}{}\n", name, value);
      print(std::exchange(listed_, "") + fault_lines(find_faults(*decoded, checks_)));
    } else if (with_each_fed_) {
      for (const FedData& fed : feds)
        listed_ += fmt::format("  FED {:<5}{:>9} bytes{}\n", fed.id, fed.bytes.size(),
                               is_strip_fed(fed.id) ? "  " + readout_of(fed) : "");
    }
  }

  void finish(const std::string& file, const std::string& format, const std::string& /*error*/) override {
    std::string text = fmt::format("file      {}\nformat    {}\nevents    {}", file, format, events_);
    if (events_ != 0)
      text += fmt::format(", first {}, last {}\nin all    {}", name_of(first_), name_of(last_), all_.text());
    for (const auto& [readout, count] : readouts_) text += fmt::format("\nreadout   {}: {} FEDs", readout, count);
    if (events_ > most_listed && !listed_.empty())
      listed_ += fmt::format("and {} more; --json lists all\n", events_ - most_listed);
    print(text + '\n' + listed_);
  }

 private:
  static constexpr std::uint64_t most_listed = 10;

  struct Totals {
    std::uint64_t feds = 0;
    std::uint64_t bytes = 0;
    std::uint64_t strip_feds = 0;
    std::uint64_t strip_bytes = 0;

    void add(const FedData& fed) {
      ++feds;
      bytes += fed.bytes.size();
      if (!is_strip_fed(fed.id)) return;
      ++strip_feds;
      strip_bytes += fed.bytes.size();
    }
    std::string text() const {
      return fmt::format("{} FEDs with {} bytes, of which {} strip FEDs with {}", feds, bytes, strip_feds, strip_bytes);
    }
  };

  bool with_each_fed_;
  UnpackConfig checks_;
  std::uint64_t events_ = 0;
  EventId first_;
  EventId last_;
  Totals all_;
  Readouts readouts_;
  std::string listed_;
};

/// The events come first, one on each line, so that they need not be kept.
class JsonListing final : public Listing {
 public:
  explicit JsonListing(const UnpackConfig& checks) : checks_(checks) {
    print(R"({"format":"stripunpack inspect","version":1,"events":[)");
  }

  void add(const EventId& id, std::span<const FedData> feds, const FedData* decoded) override {
    std::map<std::int64_t, std::size_t> sizes;
    for (const FedData& fed : feds) sizes.emplace(fed.id, fed.bytes.size());
    std::string members;
    for (const auto& [fed, size] : sizes) members += fmt::format(R"({}"{}":{})", members.empty() ? "" : ",", fed, size);
    std::string headers;
    if (decoded != nullptr) {
      const auto fields = decode_headers(*decoded, checks_);
      headers = R"(,"headers":)" + to_json(std::map<std::string, std::string>(fields.begin(), fields.end()));
      headers += R"(,"faults":)" + to_json(fault_objects(find_faults(*decoded, checks_)));
    }
    print(fmt::format(R"({}{{"index":{},"run":{},"lumi":{},"event":{},"feds":{{{}}}{}}})",
                      std::exchange(separator_, ",\n"), id.index, id.run, id.lumi, id.event, members, headers));
    count_readouts(feds, readouts_);
  }

  void finish(const std::string& file, const std::string& format, const std::string& error) override {
    print(fmt::format("\n],\"file\":{},\"container\":{},\"readouts\":{},\"error\":{}}}\n", to_json(file),
                      to_json(format), to_json(readouts_), to_json(error)));
  }

 private:
  static std::string to_json(const nlohmann::json& value) {
    return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  }

  UnpackConfig checks_;
  const char* separator_ = "\n";
  Readouts readouts_;
};

}  // namespace

std::unique_ptr<Listing> make_text_listing(bool with_each_fed, const UnpackConfig& checks) {
  return std::make_unique<TextListing>(with_each_fed, checks);
}

std::unique_ptr<Listing> make_json_listing(const UnpackConfig& checks) { return std::make_unique<JsonListing>(checks); }

}  // namespace stripunpack
