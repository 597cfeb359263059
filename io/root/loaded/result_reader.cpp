#include <TFile.h>
#include <TLeaf.h>
#include <TNamed.h>
#include <TParameter.h>
#include <TTree.h>

#include <filesystem>

#include "io/root/loaded/messages.hpp"
#include "io/root/loaded/trees.hpp"

namespace stripunpack {
namespace {

/// Tables and columns keep their names in camel case, which the writer leaves as they are.
class RootReader final : public ResultReader {
 public:
  explicit RootReader(std::string path) : path_(std::move(path)) {
    const RootMessages messages;
    const TDirectory::TContext keeps_current_directory;
    file_ = std::make_unique<TFile>(("." / std::filesystem::path(path_)).c_str());
    if (file_->IsZombie() || file_->TestBit(TFile::kRecovered) || file_->GetSize() < file_->GetEND())
      messages.fail(path_, "cannot be opened, or is cut short or damaged");
    tree_ = file_->Get<TTree>("Events");
    if (tree_ == nullptr) messages.fail(path_, "is no result file of stripunpack, as it has no tree Events");
  }

  ResultNotes notes(const ResultNotes& wanted) override {
    const RootMessages silence;
    ResultNotes notes;
    for (const auto& [name, ignored] : wanted.texts) {
      if (const std::unique_ptr<TNamed> text{file_->Get<TNamed>(name.c_str())})
        notes.texts.emplace_back(name, text->GetTitle());
    }
    for (const auto& [name, ignored] : wanted.numbers) {
      if (const std::unique_ptr<TParameter<int>> number{file_->Get<TParameter<int>>(name.c_str())})
        notes.numbers.emplace_back(name, number->GetVal());
    }
    return notes;
  }

  ResultBlock layout() override {
    const RootMessages messages;
    constexpr std::array<std::string_view, 6> types{"Char_t", "UChar_t", "UShort_t", "UInt_t", "ULong64_t", "Float_t"};
    ResultBlock layout;
    for (const TObject* object : *tree_->GetListOfLeaves()) {
      const auto& leaf = static_cast<const TLeaf&>(*object);
      const std::string name = leaf.GetName();
      if (name.starts_with('n') && leaf.GetTypeName() == std::string_view("Int_t")) {
        layout.tables.push_back({name.substr(1), name.substr(1)});
        continue;
      }
      Table& table = layout.tables.empty() ? layout.events : layout.tables.back();
      const auto* type = std::ranges::find(types, leaf.GetTypeName());
      if (type == types.end() || !name.starts_with(prefix_of(table)))
        messages.fail(path_, "the branch " + name + " is not as stripunpack writes it");
      table.columns.push_back(columns_of_each_type(name.substr(prefix_of(table).size()))[type - types.begin()]);
    }
    return layout;
  }

  void read(ResultBlock& block) override {
    std::uint64_t rows = 0;
    for (; std::cmp_less(next_, tree_->GetEntries()) && rows < block_rows && block.event_count() < most_events_;
         ++next_) {
      read_columns(block.events, 1);
      for (Table& table : block.tables) {
        const auto count = static_cast<Int_t>(read_leaf('n' + table.name, 1).GetValue());
        read_columns(table, count);
        table.ends.push_back(table.rows() + count);
        rows += count;
      }
    }
  }

 private:
  static std::string prefix_of(const Table& table) { return table.row_name.empty() ? "" : table.row_name + '_'; }

  /// The leaf holds the `count` values of the next entry.
  TLeaf& read_leaf(const std::string& name, Int_t count) {
    const RootMessages messages;
    TLeaf* leaf = tree_->GetLeaf(name.c_str());
    if (leaf == nullptr || leaf->GetBranch()->GetEntry(next_) < 0 || leaf->GetLen() != count || count < 0 ||
        messages.has_error())
      messages.fail(path_, "cannot read " + name + " of entry " + std::to_string(next_));
    return *leaf;
  }

  void read_columns(Table& table, Int_t count) {
    for (TableColumn& column : table.columns) {
      const void* from = read_leaf(prefix_of(table) + column.name, count).GetValuePointer();
      const auto add = [&]<class T>(std::vector<T>& to) {
        to.insert(to.end(), static_cast<const T*>(from), static_cast<const T*>(from) + count);
      };
      std::visit(add, column.values);
    }
  }

  std::string path_;
  std::unique_ptr<TFile> file_;
  TTree* tree_;  ///< the file owns it
};

}  // namespace

std::unique_ptr<ResultReader> open_root_results(const std::string& path) { return std::make_unique<RootReader>(path); }

}  // namespace stripunpack
