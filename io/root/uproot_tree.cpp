#include "io/root/uproot_tree.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "io/root/baskets.hpp"
#include "io/root/uproot_process.hpp"
#include "support/input_file.hpp"

namespace stripunpack {
namespace {

using Bytes = UprootProcess::Bytes;

std::string text_of(const Bytes& bytes) { return {bytes.begin(), bytes.end()}; }

template <class T>
std::vector<T> array_of(const Bytes& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  std::ranges::copy(std::as_bytes(std::span(bytes)).first(values.size() * sizeof(T)),
                    std::as_writable_bytes(std::span(values)).begin());
  return values;
}

Bytes inflate(std::span<const std::uint8_t> stored, std::size_t size) {
  const std::string_view blocks(reinterpret_cast<const char*>(stored.data()), stored.size());
  return std::move(UprootProcess::current()->ask({"inflate", blocks, std::to_string(size)}).at(0));
}

/// A file as the server knows it. Each request names it in full, so a server that starts later can answer too.
struct ServedFile {
  std::string path;
  /// It tells this opening from others of the same path, between which the file may have been replaced.
  std::string opening = std::to_string(++openings);
  std::string location = is_url(path) ? path : std::filesystem::absolute(path).string();
  static inline std::atomic<std::uint64_t> openings = 0;

  std::vector<Bytes> ask(std::string_view verb, const std::vector<std::string>& arguments) const {
    std::vector<std::string_view> request{verb, opening, location};
    request.insert(request.end(), arguments.begin(), arguments.end());
    try {
      return UprootProcess::current()->ask(request);
    } catch (const FileError& error) {
      throw FileError(path + ": " + error.what());
    }
  }

  ReadBytes reader() const {
    if (std::filesystem::path(location).is_absolute()) return bytes_of(std::make_shared<const InputFile>(path));
    return [*this](std::uint64_t offset, std::size_t count) {
      return std::move(ask("read", {std::to_string(offset), std::to_string(count)}).at(0));
    };
  }
};

class UprootTree final : public RootTree {
 public:
  UprootTree(const std::string& path, const std::vector<std::string>& names)
      : file_{path}, access_{file_.reader(), inflate} {
    const std::vector<Bytes> found = file_.ask("find_tree", names);
    tree_ = text_of(found.at(0));
    entries_ = std::stoull(text_of(found.at(1)));
    std::transform(found.begin() + 2, found.end(), std::back_inserter(branches_), text_of);
  }

  std::string name() const override { return std::filesystem::path(tree_).filename(); }
  std::uint64_t entries() const override { return entries_; }
  std::vector<std::string> branches() const override { return branches_; }
  void require_whole_file() const override {}

  StoredBasket basket_of(const std::string& branch, std::uint64_t entry) override {
    const std::vector<BasketRecord>& records = records_of(branch);
    const auto found = std::ranges::upper_bound(
        records, entry, {}, [](const BasketRecord& record) { return record.first_entry + record.entries; });
    if (found == records.end() || found->first_entry > entry)
      throw FileError(file_.path + ": the branch " + branch + " has no entry " + std::to_string(entry));
    if (found->offset != 0) return stored_basket(access_, *found, file_.path);

    // A branch's last basket may be stored within the tree.
    std::vector<Bytes> held = file_.ask("held_basket", {tree_, branch, std::to_string(found - records.begin())});
    std::vector<std::uint32_t> starts = array_of<std::uint32_t>(held.at(1));
    if (starts.size() < found->entries) throw FileError(file_.path + ": a basket is missing");
    starts.resize(found->entries);
    Basket basket{.bytes = std::move(held[0])};
    set_offsets(basket, std::move(starts), basket.bytes.size(), 0, file_.path);
    return {found->first_entry, found->first_entry + found->entries, basket.bytes.size(), file_.path,
            [basket] { return Basket(basket); }};
  }

  void scan(const std::vector<std::string>& names, const std::function<void(std::span<const double>)>& visit) override {
    constexpr std::uint64_t step = 1U << 20U;
    for (std::uint64_t first = 0; first < entries_; first += step) {
      std::vector<std::string> arguments{tree_, std::to_string(first), std::to_string(first + step)};
      arguments.insert(arguments.end(), names.begin(), names.end());
      const std::vector<double> rows = array_of<double>(file_.ask("rows", arguments).at(0));
      for (std::size_t i = 0; i < rows.size(); i += names.size()) visit({&rows[i], names.size()});
    }
  }

 private:
  const std::vector<BasketRecord>& records_of(const std::string& branch) {
    if (const auto known = records_.find(branch); known != records_.end()) return known->second;
    const auto listed = array_of<std::array<std::uint64_t, 4>>(file_.ask("list_baskets", {tree_, branch}).at(0));
    std::vector<BasketRecord>& records = records_[branch];
    for (const auto& [offset, bytes, first, end] : listed)
      records.push_back({offset, static_cast<std::uint32_t>(bytes), first, std::max(first, end) - first});
    return records;
  }

  ServedFile file_;
  FileAccess access_;
  std::string tree_;  ///< with its folders
  std::uint64_t entries_ = 0;
  std::vector<std::string> branches_;
  std::map<std::string, std::vector<BasketRecord>> records_;
};

}  // namespace

std::unique_ptr<RootTree> open_uproot_tree(const std::string& path, const std::vector<std::string>& names) {
  if (auto salvaged = salvage_tree(path, names.front(), inflate)) return salvaged;
  return std::make_unique<UprootTree>(path, names);
}

}  // namespace stripunpack
