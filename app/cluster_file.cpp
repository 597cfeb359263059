#include "app/cluster_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "app/result_format.hpp"
#include "io/raw/byte_source.hpp"
#include "io/results/merge_results.hpp"
#include "support/log.hpp"
#include "support/text.hpp"
#include "support/text_table.hpp"

namespace stripunpack {
namespace {

class TextClusters final : public ClusterFile {
 public:
  explicit TextClusters(const std::string& path) : text_(path) { read_line(); }

  const std::vector<EventId>* ids() const override { return nullptr; }

  std::optional<ClusterEvent> next() override {
    if (!cluster_) return std::nullopt;
    ClusterEvent event{{.index = index_}, {}};
    for (; cluster_ && index_ == event.id.index; read_line()) event.clusters.push_back(std::move(*cluster_));
    return event;
  }

 private:
  template <class T>
  T number(const std::string& field, std::string_view what) const {
    const std::int64_t value = parse_integer(field).value_or(-1);
    if (!std::in_range<T>(value))
      text_.fail(fmt::format("the {} '{}' is not a number from 0 to {}", what, field, std::numeric_limits<T>::max()));
    return static_cast<T>(value);
  }

  void read_line() {
    cluster_.reset();
    if (text_.next_row().empty()) return;
    std::string line = text_.text();
    std::ranges::replace(line, '\t', ' ');
    std::vector<std::string> words = split_cells(line, ' ');
    std::erase(words, "");
    // The two that --barycenter adds follow from the others.
    if (words.size() != 4 && words.size() != 6)
      text_.fail(
          "this is neither a result file nor the text of `dump clusters`: `event detid first_strip adc,adc,...`");
    const auto index = number<std::uint64_t>(words[0], "event");
    if (index < index_)
      text_.fail(fmt::format("event {} follows event {}; put the lines in order with `sort -n`", index, index_));
    index_ = index;
    cluster_ = {number<std::uint32_t>(words[1], "detid"), number<std::uint16_t>(words[2], "strip"), {}};
    for (const std::string& adc : split_cells(words[3], ','))
      cluster_->amplitudes.push_back(number<std::uint8_t>(adc, "amplitude"));
  }

  TextTable text_;
  // The line that has been read ahead.
  std::uint64_t index_ = 0;
  std::optional<LoneCluster> cluster_;
};

class ResultClusters final : public ClusterFile {
 public:
  ResultClusters(std::string path, const OpenResults& open) : path_(std::move(path)), reader_(open(path_)) {
    if (!is_complete_result(path_, *reader_)) log::warn(path_ + " is not complete");
    const ResultBlock layout = reader_->layout();
    block_ = {layout.events, {table(layout, "clusters", "Cluster"), table(layout, "amplitudes", "Amplitude")}};
    read_ids(*open(path_));
  }

  const std::vector<EventId>* ids() const override { return &ids_; }

  void seek(std::size_t place) override { next_ = place; }

  std::optional<ClusterEvent> next() override {
    if (next_ == ids_.size()) return std::nullopt;
    if (next_ - first_of_block_ >= block_.event_count()) {
      // Blocks grow while the events are taken in order, so a jump never reads much in vain.
      const bool goes_on = next_ == first_of_block_ + block_.event_count();
      reader_->seek(next_, goes_on ? (2 * block_.event_count()) + 1 : 1);
      require(read_block(*reader_, block_));
      first_of_block_ = next_;
    }
    const std::size_t in_block = next_ - first_of_block_;
    const auto begin_in = [&](const Table& table) { return in_block == 0 ? 0 : table.ends[in_block - 1]; };
    const Table& clusters = block_.tables[0];
    const auto& detids = column<std::uint32_t>(clusters, "detid");
    const auto& strips = column<std::uint16_t>(clusters, "first_strip", "firstStrip");
    const auto& sizes = column<std::uint16_t>(clusters, "size");
    const std::span adcs(column<std::uint8_t>(block_.tables[1], "adc"));
    std::uint64_t amplitude = begin_in(block_.tables[1]);
    const std::uint64_t end = block_.tables[1].ends[in_block];
    ClusterEvent event{ids_[next_++], {}};
    for (std::uint64_t row = begin_in(clusters); row < clusters.ends[in_block]; amplitude += sizes[row++]) {
      require(amplitude + sizes[row] <= end);
      const auto own = adcs.subspan(amplitude, sizes[row]);
      event.clusters.push_back({detids[row], strips[row], {own.begin(), own.end()}});
    }
    require(amplitude == end);
    return event;
  }

 private:
  void require(bool holds) const {
    if (!holds) throw FileError(path_ + ": its tables of events, clusters and amplitudes do not fit each other");
  }

  Table table(const ResultBlock& layout, std::string_view name, std::string_view root_name) const {
    for (const Table& one : layout.tables) {
      if (one.name == name || one.name == root_name) return one;
    }
    throw FileError(fmt::format("{}: has no table of {}, so no clusters can be compared", path_, name));
  }

  template <class T>
  const std::vector<T>& column(const Table& from, std::string_view name, std::string_view root_name = {}) const {
    for (const TableColumn& one : from.columns) {
      const auto* values = std::get_if<std::vector<T>>(&one.values);
      if (values != nullptr && (one.name == name || one.name == root_name)) return *values;
    }
    throw FileError(fmt::format("{}: the column {}/{} is missing, or has another type", path_, from.name, name));
  }

  static bool read_block(ResultReader& reader, ResultBlock& block) {
    block.events.clear_rows();
    for (Table& one : block.tables) one.clear_rows();
    reader.read(block);
    return block.event_count() != 0;
  }

  void read_ids(ResultReader& reader) {
    ResultBlock block{block_.events, {block_.tables[0]}};
    block.tables[0].columns.clear();
    while (read_block(reader, block)) {
      const auto& index = column<std::uint64_t>(block.events, "index");
      const auto& run = column<std::uint32_t>(block.events, "run");
      const auto& lumi = column<std::uint32_t>(block.events, "lumi", "luminosityBlock");
      const auto& event = column<std::uint64_t>(block.events, "event");
      for (std::size_t i = 0; i < index.size(); ++i) ids_.push_back({index[i], run[i], lumi[i], event[i]});
    }
    if (std::ranges::adjacent_find(ids_, std::greater_equal(), &EventId::index) == ids_.end()) return;
    for (std::size_t i = 0; i < ids_.size(); ++i) ids_[i].index = i;
  }

  std::string path_;
  std::unique_ptr<ResultReader> reader_;
  std::vector<EventId> ids_;
  std::size_t next_ = 0;  ///< a place among the ids, like the next
  std::size_t first_of_block_ = 0;
  ResultBlock block_;
};

}  // namespace

std::unique_ptr<ClusterFile> open_clusters(const std::string& path) {
  if (const auto format = is_pipe(path) ? std::nullopt : result_format_of(path))
    return std::make_unique<ResultClusters>(path, format->open);
  return std::make_unique<TextClusters>(path == "-" ? "/dev/stdin" : path);
}

}  // namespace stripunpack
