#include <RZip.h>
#include <TBasket.h>
#include <TFile.h>
#include <TKey.h>
#include <TLeaf.h>
#include <TTree.h>

#include <algorithm>
#include <mutex>

#include "io/root/baskets.hpp"
#include "io/root/loaded/messages.hpp"
#include "io/root/loaded/trees.hpp"
#include "support/errors.hpp"

namespace stripunpack {
namespace {

/// A `TFile` is not thread-safe, so it only reads the bytes, under a lock. They are decompressed outside the lock.
struct SharedFile {
  std::unique_ptr<TFile> file;
  std::mutex mutex;

  std::vector<std::uint8_t> read_bytes(Long64_t offset, Int_t count, const std::string& path) {
    const RootMessages messages;
    const std::scoped_lock lock(mutex);
    const std::string place = path + ": offset " + std::to_string(offset);
    if (offset < 0 || count < 0 || count > file->GetEND() - offset)
      messages.fail(place, "a basket lies outside the file");
    std::vector<std::uint8_t> bytes(count);
    if (file->ReadBuffer(reinterpret_cast<char*>(bytes.data()), offset, count)) messages.fail(place, "cannot read");
    return bytes;
  }
};

std::vector<std::uint8_t> inflate(std::span<const std::uint8_t> stored, std::size_t size) {
  constexpr std::size_t block_header_bytes = 9;
  const RootMessages silence;
  std::vector<std::uint8_t> bytes(size);
  for (std::size_t done = 0; done < size;) {
    auto* block = const_cast<std::uint8_t*>(stored.data());
    int from = 0;
    int to = 0;
    int got = 0;
    if (stored.size() >= block_header_bytes && R__unzip_header(&from, block, &to) == 0 &&
        std::cmp_less_equal(from, stored.size()) && std::cmp_less_equal(to, size - done)) {
      stored = stored.subspan(from);
      R__unzip(&from, block, &to, &bytes[done], &got);
    }
    if (got <= 0) return {};
    done += got;
  }
  return bytes;
}

/// A branch's last basket may be stored within the tree, and has then been read with it.
Basket copy_basket(TBasket* held, std::uint64_t entries, const std::string& place) {
  if (held == nullptr || held->GetEntryOffset() == nullptr || std::cmp_less(held->GetNevBuf(), entries) ||
      held->GetLast() < held->GetKeylen() || held->GetLast() > held->GetBufferRef()->BufferSize())
    throw FileError(place + ": a basket is missing");
  const char* record = held->GetBufferRef()->Buffer();
  Basket basket{.bytes = {record + held->GetKeylen(), record + held->GetLast()}};
  set_offsets(basket, {held->GetEntryOffset(), held->GetEntryOffset() + entries}, held->GetLast(), held->GetKeylen(),
              place);
  return basket;
}

void add_innermost_branches(const TObjArray& branches, std::vector<TBranch*>& found) {  // NOLINT(misc-no-recursion)
  for (TObject* object : branches) {
    auto* branch = static_cast<TBranch*>(object);
    if (branch->GetListOfBranches()->IsEmpty()) found.push_back(branch);
    add_innermost_branches(*branch->GetListOfBranches(), found);
  }
}

class TreeReader final : public RootTree {
 public:
  TreeReader(std::string path, const std::vector<std::string>& names) : path_(std::move(path)) {
    const RootMessages messages;
    const TDirectory::TContext keeps_current_directory;
    shared_->file.reset(TFile::Open(path_.c_str(), "READ"));
    if (!shared_->file || shared_->file->IsZombie())
      messages.fail(path_, "cannot be opened, or is cut short or damaged");
    std::string wanted;
    for (const std::string& name : names) {
      if (tree_ == nullptr) tree_ = shared_->file->Get<TTree>(name.c_str());
      wanted += (wanted.empty() ? "" : " or ") + name;
    }
    if (tree_ == nullptr) {
      require_whole_file();
      const TKey* key = shared_->file->GetKey(names.front().c_str());
      if (key != nullptr && std::string_view(key->GetClassName()).ends_with("RNTuple"))
        messages.fail(path_, names.front() + " is an RNTuple, which this program does not read");
      messages.fail(path_, "this ROOT file has no tree " + wanted);
    }
    add_innermost_branches(*tree_->GetListOfBranches(), branches_);
  }

  std::string name() const override { return tree_->GetName(); }
  std::uint64_t entries() const override { return tree_->GetEntries(); }

  std::vector<std::string> branches() const override {
    std::vector<std::string> names(branches_.size());
    std::ranges::transform(branches_, names.begin(), &TBranch::GetName);
    return names;
  }

  StoredBasket basket_of(const std::string& name, std::uint64_t entry) override {
    const RootMessages messages;
    TBranch& branch = find(name);
    const std::span<const Long64_t> firsts(branch.GetBasketEntry(),
                                           std::min(branch.GetWriteBasket() + 1, branch.GetMaxBaskets()));
    const auto after = std::ranges::upper_bound(firsts, static_cast<Long64_t>(entry));
    const auto index = static_cast<Int_t>(after - firsts.begin() - 1);
    const Long64_t end = after == firsts.end() ? branch.GetEntries() : *after;
    if (index < 0 || std::cmp_less(entry, firsts[index]) || std::cmp_greater_equal(entry, end))
      messages.fail(path_, "the branch " + name + " has no entry " + std::to_string(entry));

    const BasketRecord record{.offset = static_cast<std::uint64_t>(branch.GetBasketSeek(index)),
                              .bytes = static_cast<std::uint32_t>(branch.GetBasketBytes()[index]),
                              .first_entry = static_cast<std::uint64_t>(firsts[index]),
                              .entries = static_cast<std::uint64_t>(end - firsts[index])};
    if (record.offset != 0) {
      const auto read = [shared = shared_, path = path_](std::uint64_t offset, std::size_t count) {
        return shared->read_bytes(offset, count, path);
      };
      return stored_basket({read, inflate}, record, path_);
    }
    const Basket basket =
        copy_basket(static_cast<TBasket*>(branch.GetListOfBaskets()->At(index)), record.entries, path_);
    return {record.first_entry, record.first_entry + record.entries, basket.bytes.size(), path_,
            [basket] { return Basket(basket); }};
  }

  void scan(const std::vector<std::string>& names, const std::function<void(std::span<const double>)>& visit) override {
    const RootMessages messages;
    std::vector<TLeaf*> leaves;
    for (const std::string& name : names) {
      TBranch& branch = find(name);
      auto* leaf = leaves.emplace_back(static_cast<TLeaf*>(branch.GetListOfLeaves()->At(0)));
      if (branch.IsA() != TBranch::Class() || leaf == nullptr || leaf->GetLeafCount() != nullptr ||
          leaf->GetLenStatic() != 1)
        messages.fail(path_, "the branch " + name + " is not one number for each entry");
    }
    std::vector<double> values(leaves.size());
    for (Long64_t entry = 0; entry < tree_->GetEntries(); ++entry) {
      for (std::size_t i = 0; i < leaves.size(); ++i) {
        if (leaves[i]->GetBranch()->GetEntry(entry) <= 0)
          messages.fail(path_, "cannot read entry " + std::to_string(entry));
        values[i] = leaves[i]->GetValue();
      }
      visit(values);
    }
  }

  void require_whole_file() const override {
    if (!shared_->file->TestBit(TFile::kRecovered)) return;
    throw FileError(path_ + ": offset " + std::to_string(shared_->file->GetSize()) + ": the file is cut short");
  }

 private:
  TBranch& find(const std::string& name) const {
    const auto found =
        std::ranges::find_if(branches_, [&](const TBranch* branch) { return name == branch->GetName(); });
    if (found == branches_.end()) throw FileError(path_ + ": the tree " + tree_->GetName() + " has no branch " + name);
    return **found;
  }

  std::string path_;
  std::shared_ptr<SharedFile> shared_ = std::make_shared<SharedFile>();
  TTree* tree_ = nullptr;  ///< the file owns it
  std::vector<TBranch*> branches_;
};

}  // namespace

std::unique_ptr<RootTree> open_root_tree(const std::string& path, const std::vector<std::string>& names) {
  if (auto salvaged = salvage_tree(path, names.front(), inflate)) return salvaged;
  return std::make_unique<TreeReader>(path, names);
}

}  // namespace stripunpack
