#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

#include "app/cluster_file.hpp"
#include "app/commands.hpp"
#include "dataformats/event_name.hpp"
#include "plugins/monitor/layers.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

struct Counts {
  std::uint64_t in_a = 0;
  std::uint64_t in_b = 0;
  std::uint64_t lost = 0;
  std::uint64_t gained = 0;
  std::uint64_t changed = 0;

  bool differ() const { return lost + gained + changed != 0; }
  std::string to_text(std::string_view name) const {
    return fmt::format("{:<14}{:>12}{:>12}{:>12}{:>12}{:>12}\n", name, in_a, in_b, lost, gained, changed);
  }
  std::string to_json() const {
    return fmt::format(R"("clusters_a":{},"clusters_b":{},"lost":{},"gained":{},"changed":{})", in_a, in_b, lost,
                       gained, changed);
  }
};

class Tally {
 public:
  explicit Tally(std::uint64_t most_shown) : most_shown_(most_shown) {}

  std::uint64_t events = 0;
  std::uint64_t only_in_a = 0;
  std::uint64_t only_in_b = 0;

  void add(const EventId& id, std::vector<LoneCluster> a, std::vector<LoneCluster> b) {
    ++events;
    for (const LoneCluster& cluster : a) count(cluster.detid, &Counts::in_a);
    for (const LoneCluster& cluster : b) count(cluster.detid, &Counts::in_b);
    for (const ClusterPair& pair : pair_clusters(std::move(a), std::move(b))) {
      if (!pair.after) {
        add_pair(id, pair, "lost", &Counts::lost);
      } else if (!pair.before) {
        add_pair(id, pair, "gained", &Counts::gained);
      } else {
        add_pair(id, pair, "changed", &Counts::changed);
      }
    }
  }

  bool differ() const { return total_.differ() || only_in_a + only_in_b != 0; }

  std::string to_text() const {
    std::string text;
    for (const std::string& example : examples_) text += example + '\n';
    if (!examples_.empty()) text += '\n';
    text += fmt::format("{:<14}{:>12}{:>12}{:>12}{:>12}{:>12}\n", "layer", "in A", "in B", "lost", "gained", "changed");
    for (const auto& [name, counts] : layers()) text += counts.to_text(name);
    text += total_.to_text("all");
    return text + fmt::format("\nevents: {}, of which {} only in A and {} only in B\n", events, only_in_a, only_in_b);
  }

  /// No text in it comes from the user, so none needs escaping.
  std::string to_json() const {
    std::vector<std::string> rows;
    for (const auto& [name, counts] : layers()) rows.push_back(fmt::format(R"("{}":{{{}}})", name, counts.to_json()));
    std::vector<std::string> examples = examples_;
    for (std::string& example : examples) example = fmt::format(R"("{}")", example);
    return fmt::format(R"({{{},"events":{},"events_only_in_a":{},"events_only_in_b":{},"layers":{{{}}},)"
                       "\"examples\":[{}]}}\n",
                       total_.to_json(), events, only_in_a, only_in_b, fmt::join(rows, ","), fmt::join(examples, ","));
  }

 private:
  void count(std::uint32_t detid, std::uint64_t Counts::* what) {
    ++(total_.*what);
    ++(by_layer_[monitor::layer_of(detid)].*what);
  }

  void add_pair(const EventId& id, const ClusterPair& pair, std::string_view kind, std::uint64_t Counts::* what) {
    count(pair.detid(), what);
    if (examples_.size() == most_shown_) return;
    examples_.push_back(fmt::format("{} in event {}, detid {}: A has {}, B has {}", kind, name_of(id), pair.detid(),
                                    show_cluster(pair.before), show_cluster(pair.after)));
  }

  /// Those with clusters.
  std::vector<std::pair<std::string, Counts>> layers() const {
    std::vector<std::pair<std::string, Counts>> named;
    for (std::uint32_t layer = 0; layer < monitor::layer_count; ++layer) {
      if (const Counts& counts = by_layer_[layer]; counts.in_a + counts.in_b != 0)
        named.emplace_back(layer == monitor::no_layer ? "no layer" : monitor::layer_name(layer), counts);
    }
    return named;
  }

  std::uint64_t most_shown_;
  Counts total_;
  std::array<Counts, monitor::layer_count> by_layer_{};
  std::vector<std::string> examples_;
};

void match_by_index(ClusterFile& file_a, ClusterFile& file_b, Tally& tally) {
  std::optional<ClusterEvent> a = file_a.next();
  std::optional<ClusterEvent> b = file_b.next();
  while (a || b) {
    if (!b || (a && a->id.index < b->id.index)) {
      if (file_b.ids() != nullptr) ++tally.only_in_a;
      tally.add(a->id, std::move(a->clusters), {});
      a = file_a.next();
    } else if (!a || b->id.index < a->id.index) {
      if (file_a.ids() != nullptr) ++tally.only_in_b;
      tally.add(b->id, {}, std::move(b->clusters));
      b = file_b.next();
    } else {
      tally.add(a->id.event != 0 ? a->id : b->id, std::move(a->clusters), std::move(b->clusters));
      a = file_a.next();
      b = file_b.next();
    }
  }
}

/// For each event of `a`, the place of its partner in `b`. Events that share an id pair in their order.
std::vector<std::optional<std::size_t>> find_partners(const std::vector<EventId>& a, const std::vector<EventId>& b) {
  const auto key = [](const EventId& id) { return std::tuple(id.run, id.lumi, id.event); };
  const auto sorted_places = [&](const std::vector<EventId>& ids) {
    std::vector<std::size_t> places(ids.size());
    std::iota(places.begin(), places.end(), 0);
    std::ranges::sort(places, {}, [&](std::size_t place) { return std::pair(key(ids[place]), place); });
    return places;
  };
  const std::vector<std::size_t> in_b = sorted_places(b);
  auto next = in_b.begin();
  std::vector<std::optional<std::size_t>> partners(a.size());
  for (const std::size_t place : sorted_places(a)) {
    while (next != in_b.end() && key(b[*next]) < key(a[place])) ++next;
    if (next != in_b.end() && key(b[*next]) == key(a[place])) partners[place] = *next++;
  }
  return partners;
}

/// Reads A in its order, and fetches each partner from where B has it.
void match_by_id(ClusterFile& file_a, ClusterFile& file_b, Tally& tally) {
  std::vector<bool> is_paired(file_b.ids()->size());
  const auto take_from_b = [&](std::size_t place) {
    is_paired[place] = true;
    file_b.seek(place);
    return *file_b.next();
  };
  for (const auto& partner : find_partners(*file_a.ids(), *file_b.ids())) {
    ClusterEvent a = *file_a.next();
    if (!partner) ++tally.only_in_a;
    tally.add(a.id, std::move(a.clusters), partner ? take_from_b(*partner).clusters : std::vector<LoneCluster>());
  }
  for (std::size_t place = 0; place < is_paired.size(); ++place) {
    if (is_paired[place]) continue;
    ClusterEvent b = take_from_b(place);
    ++tally.only_in_b;
    tally.add(b.id, {}, std::move(b.clusters));
  }
}

/// Results from .bin files have no event numbers either.
bool has_ids(const ClusterFile& file) {
  return file.ids() != nullptr && std::ranges::any_of(*file.ids(), [](const EventId& id) { return id.event != 0; });
}

}  // namespace

ExitStatus compare_command(CommandLine& line, Registry& /*registry*/) {
  std::string path_a;
  std::string path_b;
  std::uint64_t most_shown = 10;
  bool as_json = false;
  line.argument("A", path_a, "a result file, or the text of `dump clusters`");
  line.argument("B", path_b, "the same; what it lacks is lost, and what only it has is gained");
  Parameters own;
  own.integer("show", most_shown, 0, 1000000, "how many differences to print");
  own.flag("json", as_json, "print JSON and not a table");
  line.assign(own);
  line.parse();

  if (path_a == "-" && path_b == "-") throw ConfigError("only one of A and B can be standard input");
  const std::unique_ptr<ClusterFile> a = open_clusters(path_a);
  const std::unique_ptr<ClusterFile> b = open_clusters(path_b);
  Tally tally(most_shown);
  (has_ids(*a) && has_ids(*b) ? match_by_id : match_by_index)(*a, *b, tally);
  if (tally.events == 0) throw ConfigError("there was no event to compare");
  print(as_json ? tally.to_json() : tally.to_text());
  return tally.differ() ? ExitStatus::difference : ExitStatus::done;
}

}  // namespace stripunpack
