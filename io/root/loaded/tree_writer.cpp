#include <TFile.h>
#include <TNamed.h>
#include <TParameter.h>
#include <TTree.h>

#include <cctype>
#include <filesystem>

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

/// The tree `Events`: an entry for each event, with a counter `nCluster` and arrays `Cluster_…` for each table.
class TreeWriter final : public ResultFile {
 public:
  TreeWriter(const PendingFile& output, unsigned compression) : path_(output.path()) {
    const RootMessages messages;
    const TDirectory::TContext keeps_current_directory;
    if (output.working_path() == path_) messages.fail(path_, "a ROOT file must be a regular file");
    if (path_.find_first_of("?#$") != std::string::npos)
      messages.fail(path_, "ROOT cannot write a name with ?, # or $");
    const int setting =
        ROOT::CompressionSettings(ROOT::RCompressionSetting::EAlgorithm::kZSTD, static_cast<int>(compression));
    file_ =
        std::make_unique<TFile>(("." / std::filesystem::path(output.working_path())).c_str(), "RECREATE", "", setting);
    if (file_->IsZombie() || messages.has_error()) {
      file_.reset();
      messages.fail(path_, "cannot write");
    }
    tree_ = new TTree("Events", "stripunpack results", 0, file_.get());
    // Past this size ROOT would go on in a second file.
    TTree::SetMaxTreeSize(std::numeric_limits<Long64_t>::max());
  }

  ~TreeWriter() override {
    const RootMessages silence;
    file_.reset();
  }

  void append(const ResultBlock& block) override {
    const RootMessages messages;
    if (branches_.empty()) add_branches(block);
    for (std::size_t event = 0; event < block.tables.front().ends.size(); ++event) {
      auto branch = branches_.begin();
      for (const TableColumn& column : block.events.columns) (*branch++)->SetAddress(address_of(column, event));
      for (std::size_t i = 0; i < block.tables.size(); ++i) {
        const Table& table = block.tables[i];
        const std::uint64_t first = event == 0 ? 0 : table.ends[event - 1];
        counters_[i] = static_cast<Int_t>(table.ends[event] - first);
        for (const TableColumn& column : table.columns) (*branch++)->SetAddress(address_of(column, first));
      }
      if (tree_->Fill() < 0 || messages.has_error()) messages.fail(path_, "cannot write");
    }
  }

  void close(const ResultNotes& notes) override {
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
  void add_branches(const ResultBlock& block) {
    const auto add = [&](const std::string& name, const std::string& length, const TableColumn& column) {
      const std::string leaf = name + length + '/' + type_letter(column);
      branches_.push_back(tree_->Branch(name.c_str(), address_of(column, 0), leaf.c_str()));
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

  std::string path_;
  std::unique_ptr<TFile> file_;
  TTree* tree_;  ///< the file owns it
  std::deque<Int_t> counters_;
  std::vector<TBranch*> branches_;  ///< for each column
};

}  // namespace

std::unique_ptr<ResultFile> create_root_results(const PendingFile& output, unsigned compression) {
  return std::make_unique<TreeWriter>(output, compression);
}

}  // namespace stripunpack
