#include <algorithm>
#include <filesystem>
#include <map>
#include <ranges>

#include "io/root/baskets.hpp"
#include "support/object_reader.hpp"

namespace stripunpack {
namespace {

/// A tree's index is at the end of its file, so ROOT gives up on a file that is cut. But each basket says which branch
/// it belongs to, and they can be found by going from record to record.
class SalvagedTree final : public RootTree {
 public:
  SalvagedTree(std::shared_ptr<const InputFile> file, std::string name, std::uint64_t offset, Inflate inflate)
      : file_(std::move(file)), access_{bytes_of(file_), inflate}, name_(std::move(name)) {
    constexpr std::size_t longest_header = 1024;
    while (file_->has(offset, sizeof(std::uint32_t))) {
      const auto header = access_.read(offset, std::min(longest_header, file_->size() - offset));
      ObjectReader key(header, file_->path());
      const std::int64_t bytes = static_cast<std::int32_t>(key.number<std::uint32_t>());  // negative for a gap
      if (bytes == 0 || !file_->has(offset, std::abs(bytes))) break;
      try {
        if (bytes > 0) add_record(key, offset, bytes);
      } catch (const FileError&) {
        break;
      }
      offset += std::abs(bytes);
    }
  }

  std::string name() const override { return name_; }
  /// The true number is lost with the index. Reading ends at the first entry whose basket is missing.
  std::uint64_t entries() const override { return std::numeric_limits<std::uint64_t>::max(); }

  std::vector<std::string> branches() const override {
    return {std::views::keys(branches_).begin(), std::views::keys(branches_).end()};
  }

  StoredBasket basket_of(const std::string& branch, std::uint64_t entry) override {
    const std::vector<BasketRecord>& records = branches_[branch].records;
    const auto found = std::ranges::upper_bound(records, entry, {}, end_of);
    if (found == records.end()) require_whole_file();
    return stored_basket(access_, *found, file_->path());
  }

  void scan(const std::vector<std::string>&, const std::function<void(std::span<const double>)>&) override {
    require_whole_file();
  }

  void require_whole_file() const override { file_->fail(file_->size(), "the file is cut short, or was never closed"); }

 private:
  struct FoundBaskets {
    std::vector<BasketRecord> records;
    std::uint16_t last_number = 0;
    bool is_in_order = true;
  };

  static std::uint64_t end_of(const BasketRecord& record) { return record.first_entry + record.entries; }

  void add_record(ObjectReader key, std::uint64_t offset, std::uint32_t bytes) {
    const bool has_long_offsets = key.number<std::uint16_t>() > 1000;
    key.bytes(8);  // the inflated size, and the date
    const auto header_bytes = key.number<std::uint16_t>();
    const auto number = key.number<std::uint16_t>();
    key.bytes(has_long_offsets ? 16 : 8);
    if (key.text() != "TBasket") return;
    const std::string name = key.text();
    if (key.text() != name_) return;

    // ROOT may put a basket into a gap before earlier ones. If the writer numbers its baskets, we see that and stop.
    FoundBaskets& branch = branches_[name];
    const std::uint16_t step = number - std::exchange(branch.last_number, number);
    branch.is_in_order &= step == 0 || (step == 1 && !branch.records.empty());
    // The header ends with the number of entries, and five bytes more.
    const auto entries = ObjectReader(access_.read(offset + header_bytes - 9, 4), name_).number<std::uint32_t>();
    if (branch.is_in_order)
      branch.records.push_back({offset, bytes, branch.records.empty() ? 0 : end_of(branch.records.back()), entries});
  }

  std::shared_ptr<const InputFile> file_;
  FileAccess access_;
  std::string name_;
  std::map<std::string, FoundBaskets> branches_;
};

}  // namespace

std::unique_ptr<RootTree> salvage_tree(const std::string& path, const std::string& name, Inflate inflate) {
  std::error_code remote;
  if (!std::filesystem::is_regular_file(path, remote)) return nullptr;
  const auto file = std::make_shared<const InputFile>(path);
  if (!file->starts_with("root")) file->fail(0, "this is not a ROOT file");
  if (!file->has(4, 24)) file->fail(file->size(), "the file is cut short");
  const auto start = bytes_of(file)(4, 24);
  ObjectReader header(start, path);
  const bool has_long_offsets = header.number<std::uint32_t>() >= 1000000;
  const auto read_offset = [&] {
    return has_long_offsets ? header.number<std::uint64_t>() : header.number<std::uint32_t>();
  };
  const auto begin = header.number<std::uint32_t>();
  const std::uint64_t end = read_offset();
  const bool was_closed = read_offset() != 0;  // closing a file sets the offset of its list of gaps
  return was_closed && end <= file->size() ? nullptr : std::make_unique<SalvagedTree>(file, name, begin, inflate);
}

}  // namespace stripunpack
