#pragma once

#include <atomic>
#include <deque>
#include <future>

#include "io/raw/event_file.hpp"
#include "io/root/root_io.hpp"

namespace stripunpack {

/// CMSSW's ROOT files. ROOT gives the baskets, and the objects in them are read without CMSSW's dictionaries.
///
/// Decompression is the slowest step, so other threads decompress ahead, unless the events are only being skipped.
class EdmFile final : public EventFile {
 public:
  EdmFile(const std::string& path, ReadOptions options);
  std::optional<StoredEvent> next() override;
  std::string describe() const override { return "EDM ROOT, collection " + tag_; }

 private:
  struct PendingBasket {
    StoredBasket stored;
    std::shared_future<Basket> basket;
  };

  StoredBasket find_basket(const std::string& branch, std::uint64_t entry);
  void add_basket(std::launch launch);
  void read_ahead();
  void check_branches() const;
  void check_layout();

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

}  // namespace stripunpack
