#include <TFile.h>
#include <TMemFile.h>
#include <TNamed.h>
#include <TParameter.h>
#include <TTree.h>
#include <TTreeCloner.h>

#include <cctype>
#include <filesystem>
#include <optional>

#include "io/results/ordered_tasks.hpp"
#include "io/root/loaded/messages.hpp"
#include "io/root/loaded/trees.hpp"

namespace stripunpack {
namespace {

/// "bad_module" becomes "badModule", or "BadModule".
std::string camel_case(std::string_view name, bool raises) {
  std::string result;
  for (const unsigned char letter : name) {
    const bool is_kept = std::isalnum(letter) != 0;
    if (is_kept) result += static_cast<char>(raises ? std::toupper(letter) : letter);
    raises = !is_kept;
  }
  return result;
}

/// ROOT's letter for each type that a column can have, in their order.
char type_letter(const TableColumn& column) {
  constexpr std::string_view letters = "BbsilF";
  static_assert(letters.size() == std::variant_size_v<decltype(column.values)>);
  return letters[column.values.index()];
}

/// ROOT takes a null address as a request to allocate, so rows that do not exist get another.
void* address_of(const TableColumn& column, std::uint64_t row) {
  static std::uint64_t nothing = 0;
  return std::visit(
      [&](const auto& values) -> void* {
        return row < values.size() ? const_cast<void*>(static_cast<const void*>(&values[row])) : &nothing;
      },
      column.values);
}

std::uint64_t first_row(const Table& table, std::size_t event) { return event == 0 ? 0 : table.ends[event - 1]; }

/// The tree `Events`: an entry for each event, with a counter `nCluster` and arrays `Cluster_…` for each table.
class EventTree {
 public:
  /// The branches are those for the `block`'s columns.
  EventTree(TFile& file, const ResultBlock& block) : tree_(new TTree("Events", "stripunpack results", 0, &file)) {
    tree_->SetAutoFlush(0);
    tree_->SetAutoSave(0);
    const auto add = [&](const std::string& name, const std::string& length, const TableColumn& column) {
      constexpr Int_t array_basket_bytes = 1 << 19;
      const std::string leaf = name + length + '/' + type_letter(column);
      branches_.push_back(tree_->Branch(name.c_str(), address_of(column, 0), leaf.c_str()));
      if (!length.empty()) branches_.back()->SetBasketSize(array_basket_bytes);
    };
    for (const TableColumn& column : block.events.columns)
      add(column.name == "lumi" ? "luminosityBlock" : column.name, "", column);
    for (const Table& table : block.tables) {
      const std::string name = camel_case(table.row_name, true);
      tree_->Branch(('n' + name).c_str(), &counters_.emplace_back(), ('n' + name + "/I").c_str());
      for (const TableColumn& column : table.columns)
        add(name + '_' + camel_case(column.name, false), "[n" + name + ']', column);
    }
  }

  TTree* get() const { return tree_; }

  /// Returns whether it has succeeded.
  bool fill(const ResultBlock& block, std::size_t event) {
    auto branch = branches_.begin();
    for (const TableColumn& column : block.events.columns) (*branch++)->SetAddress(address_of(column, event));
    for (std::size_t i = 0; i < block.tables.size(); ++i) {
      const Table& table = block.tables[i];
      counters_[i] = static_cast<Int_t>(table.ends[event] - first_row(table, event));
      for (const TableColumn& column : table.columns)
        (*branch++)->SetAddress(address_of(column, first_row(table, event)));
    }
    return tree_->Fill() >= 0;
  }

 private:
  TTree* tree_;  ///< the file owns it
  std::deque<Int_t> counters_;
  std::vector<TBranch*> branches_;  ///< for each column
};

/// Consecutive events, each with its place in its block. They become one of the tree's clusters of entries.
using Part = std::vector<std::pair<std::shared_ptr<const ResultBlock>, std::size_t>>;

/// A part ends once it has this many rows in all its tables. An event counts as `rows_per_event` more, because it may
/// hold a block of its own.
constexpr std::uint64_t part_rows = 1U << 21U;
constexpr std::uint64_t rows_per_event = 1U << 11U;

/// Tasks compress parts into trees in memory, and their steps copy the baskets to the file, as `hadd` would. ROOT's own
/// implicit threads would be those of the whole process, and take only one branch each.
class TreeWriter final : public ResultFile {
 public:
  TreeWriter(const PendingFile& output, WriteSettings settings)
      : path_(output.path()),
        compression_(ROOT::CompressionSettings(ROOT::RCompressionSetting::EAlgorithm::kZSTD,
                                               static_cast<int>(settings.compression))),
        tasks_(std::in_place, settings.threads, settings.threads + 2) {
    const RootMessages messages;
    const TDirectory::TContext keeps_current_directory;
    if (output.working_path() == path_) messages.fail(path_, "a ROOT file must be a regular file");
    if (path_.find_first_of("?#$") != std::string::npos)
      messages.fail(path_, "ROOT cannot write a name with ?, # or $");
    file_ = std::make_unique<TFile>(("." / std::filesystem::path(output.working_path())).c_str(), "RECREATE", "",
                                    compression_);
    if (file_->IsZombie() || messages.has_error()) {
      file_.reset();
      messages.fail(path_, "cannot write");
    }
    // Past this size ROOT would go on in a second file.
    TTree::SetMaxTreeSize(std::numeric_limits<Long64_t>::max());
  }

  ~TreeWriter() override {
    tasks_.reset();
    const RootMessages silence;
    file_.reset();
  }

  void append(const std::shared_ptr<const ResultBlock>& block) override {
    if (!tree_) {
      const RootMessages silence;
      tree_.emplace(*file_, *block);
    }
    for (std::size_t event = 0; event < block->event_count(); ++event) {
      part_.emplace_back(block, event);
      rows_ += rows_per_event;
      for (const Table& table : block->tables) rows_ += table.ends[event] - first_row(table, event);
      if (rows_ >= part_rows) submit();
    }
  }

  void close(const ResultNotes& notes) override {
    if (!part_.empty()) submit();
    tasks_->finish();
    const RootMessages messages;
    const auto write = [&](const TObject& object) { file_->WriteTObject(&object); };
    for (const auto& [name, text] : notes.texts) write(TNamed(name.c_str(), text.c_str()));
    // hadd is to keep the least of each number, and not their sum: a merged file is complete only if all parts are.
    for (const auto& [name, number] : notes.numbers) write(TParameter<int>(name.c_str(), number, 'm'));
    file_->Write(nullptr, TObject::kOverwrite);
    file_->Close();
    if (messages.has_error() || file_->TestBit(TFile::kWriteError)) messages.fail(path_, "cannot write");
  }

 private:
  void submit() {
    rows_ = 0;
    tasks_->submit([this, part = std::exchange(part_, {})] {
      const RootMessages messages;
      const TDirectory::TContext keeps_current_directory;
      const auto memory = std::make_shared<TMemFile>("part", "RECREATE", "", compression_);
      EventTree tree(*memory, *part.front().first);
      const bool is_filled = std::ranges::all_of(part, [&](const auto& at) { return tree.fill(*at.first, at.second); });
      if (!is_filled || tree.get()->FlushBaskets(false) < 0 || messages.has_error())
        messages.fail(path_, "cannot write");
      tree.get()->DropBaskets();
      return [this, memory, filled = tree.get()] { copy_baskets(*filled); };
    });
  }

  void copy_baskets(TTree& from) {
    const RootMessages messages;
    TTree& to = *tree_->get();
    TTreeCloner cloner(&from, &to, "", TTreeCloner::kNoFileCache);
    to.SetEntries(to.GetEntries() + from.GetEntries());
    // The flush has nothing to write. It marks the end of a cluster.
    if (!cloner.Exec() || to.FlushBaskets() < 0 || messages.has_error()) messages.fail(path_, "cannot write");
  }

  std::string path_;
  int compression_;
  std::unique_ptr<TFile> file_;
  std::optional<EventTree> tree_;
  Part part_;               ///< the one that is being filled
  std::uint64_t rows_ = 0;  ///< of that
  std::optional<OrderedTasks> tasks_;
};

}  // namespace

std::unique_ptr<ResultFile> create_root_results(const PendingFile& output, WriteSettings settings) {
  return std::make_unique<TreeWriter>(output, settings);
}

}  // namespace stripunpack
