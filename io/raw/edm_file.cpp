#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <future>

#include "io/raw/edm_objects.hpp"
#include "io/raw/formats.hpp"
#include "io/root/root_io.hpp"

namespace stripunpack {
namespace {

constexpr std::string_view collection_prefix = "FEDRawDataCollection_";
constexpr const char* auxiliary_branch = "EventAuxiliary";
/// The most that is decompressed ahead. A basket of several events may have this size, whatever one event's limit is.
constexpr std::uint64_t most_basket_bytes = 256U << 20U;

edm::InputTag choose_collection(const RootTree& tree, const std::string& label, const std::string& path) {
  std::vector<edm::InputTag> tags;
  bool has_newer_product = false;
  for (const std::string& branch : tree.branches()) {
    has_newer_product |= branch.starts_with("RawDataBuffer_");
    if (!branch.starts_with(collection_prefix)) continue;
    const std::string name = branch.substr(0, branch.find('.')).substr(collection_prefix.size());
    const std::size_t first = name.find('_');
    const std::size_t last = name.rfind('_');
    if (first == last) continue;
    const edm::InputTag tag{name.substr(0, first), name.substr(first + 1, last - first - 1), name.substr(last + 1)};
    if (std::ranges::count(tags, tag) == 0) tags.push_back(tag);
  }
  if (tags.empty()) tree.require_whole_file();
  return edm::choose_collection(tags, label, path, has_newer_product);
}

/// CMSSW's ROOT files. ROOT or uproot gives the baskets, and the objects in them are read without CMSSW's dictionaries.
///
/// Decompression is the slowest step, so other threads decompress ahead, unless the events are only being skipped.
class EdmFile final : public EventFile {
 public:
  EdmFile(const std::string& path, ReadOptions options)
      : path_(path), options_(std::move(options)), tree_(open_tree(path, {"Events"})) {
    const edm::InputTag tag = choose_collection(*tree_, options_.label, path);
    tag_ = tag.text();
    branch_ = fmt::format("{}{}_{}_{}.obj", collection_prefix, tag.label, tag.instance, tag.process);
  }

  std::optional<StoredEvent> next() override {
    if (entry_ == tree_->entries()) {
      tree_->require_whole_file();
      return std::nullopt;
    }
    if (entry_ == 0) check_branches();
    if (entry_ == stored_ids_.end_entry) {
      stored_ids_ = find_basket(auxiliary_branch, entry_);
      ids_ = stored_ids_.read();
    }
    if (!baskets_.empty() && entry_ == baskets_.front().stored.end_entry) baskets_.pop_front();
    if (baskets_.empty()) add_basket(std::launch::deferred);
    if (was_read_->exchange(false) && options_.threads > 1) read_ahead();

    const auto read_id = [&] {
      return edm::read_auxiliary({ids_.entry(entry_ - stored_ids_.first_entry), stored_ids_.place});
    };
    const auto [id, is_simulated] =
        entry_ == 0 ? edm::require_known_layout(stored_ids_.place, "edm::EventAuxiliary", read_id) : read_id();
    if (!is_layout_known_) check_layout();
    const PendingBasket& pending = baskets_.front();
    const auto read = [basket = pending.basket, index = entry_ - pending.stored.first_entry,
                       place = pending.stored.place, options = options_,
                       was_read = was_read_](std::span<std::uint8_t> room) {
      *was_read = true;
      const auto entry = basket.get().entry(index);
      options.check_size(entry.size(), [&] { return place; });
      std::ranges::copy(entry, room.begin() + headroom);
      return EventData{edm::read_feds(edm::open_collection({room.subspan(headroom, entry.size()), place}))};
    };
    ++entry_;
    return StoredEvent{id, headroom + std::min(pending.stored.bytes, options_.max_event_mib << 20U), read, false,
                       is_simulated};
  }

  std::string describe() const override { return "EDM ROOT, collection " + tag_; }

 private:
  struct PendingBasket {
    StoredBasket stored;
    std::shared_future<Basket> basket;
  };

  StoredBasket find_basket(const std::string& branch, std::uint64_t entry) {
    StoredBasket stored = tree_->basket_of(branch, entry);
    const std::uint64_t events = stored.bytes > most_basket_bytes ? 1 : stored.end_entry - stored.first_entry;
    options_.check_size(stored.bytes / events, [&] { return stored.place; });
    return stored;
  }

  void add_basket(std::launch launch) {
    const StoredBasket stored = find_basket(branch_, baskets_.empty() ? entry_ : baskets_.back().stored.end_entry);
    baskets_.push_back({stored, std::async(launch, stored.read)});
  }

  void read_ahead() {
    std::uint64_t bytes = 0;
    for (const PendingBasket& pending : baskets_) bytes += pending.stored.bytes;
    try {
      while (baskets_.size() <= options_.threads && bytes < most_basket_bytes &&
             baskets_.back().stored.end_entry < tree_->entries()) {
        add_basket(std::launch::async);
        bytes += baskets_.back().stored.bytes;
      }
    } catch (const FileError&) {  // NOLINT(bugprone-empty-catch): `next` meets it again after the earlier events
    }
  }

  // A class that is split into its members, or not split off its wrapper, has other branches.
  void check_branches() const {
    const std::vector<std::string> branches = tree_->branches();
    for (const std::string& branch : {branch_, std::string(auxiliary_branch)}) {
      if (std::ranges::count(branches, branch) != 0) continue;
      tree_->require_whole_file();
      throw FileError(fmt::format(
          "{}: the events are stored in a layout that this program does not read: it needs the unsplit branch {}",
          path_, branch));
    }
  }

  void check_layout() {
    const PendingBasket& pending = baskets_.front();
    std::span<const std::uint8_t> entry;
    try {
      entry = pending.basket.get().entry(entry_ - pending.stored.first_entry);
    } catch (const FileError&) {
      return;  // The damage is reported when the event is read, and a later event shows the layout.
    }
    const std::string& place = pending.stored.place;
    edm::require_known_layout(place, "FEDRawDataCollection", [&] { edm::open_collection({entry, place}); });
    is_layout_known_ = true;
  }

  std::string path_;
  ReadOptions options_;
  std::unique_ptr<RootTree> tree_;
  std::string tag_;
  std::string branch_;
  std::uint64_t entry_ = 0;
  bool is_layout_known_ = false;

  StoredBasket stored_ids_;
  Basket ids_;
  /// The basket that holds `entry_`, and those after it that are being decompressed.
  std::deque<PendingBasket> baskets_;
  std::shared_ptr<std::atomic<bool>> was_read_ = std::make_shared<std::atomic<bool>>(false);
};

}  // namespace

std::unique_ptr<EventFile> open_edm_file(const std::string& path, const ReadOptions& options) {
  return std::make_unique<EdmFile>(path, options);
}

}  // namespace stripunpack
