#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/results/result_reader.hpp"
#include "support/output_file.hpp"

// Our interface to ROOT, which needs none of its headers. Every failure is a `FileError`.

namespace stripunpack {

/// Decompresses ROOT's blocks. Damaged ones give another number of bytes than `size`. Any thread may call it.
using Inflate = std::vector<std::uint8_t> (*)(std::span<const std::uint8_t> stored, std::size_t size);

/// Consecutive entries of a branch, decompressed and not yet interpreted.
struct Basket {
  std::vector<std::uint8_t> bytes;
  /// Where each entry begins, and where the last one ends.
  std::vector<std::uint32_t> offsets;

  std::span<const std::uint8_t> entry(std::size_t i) const {
    return std::span(bytes).subspan(offsets[i], offsets[i + 1] - offsets[i]);
  }
};

/// A basket that has been found, and not yet read.
struct StoredBasket {
  std::uint64_t first_entry = 0;
  std::uint64_t end_entry = 0;
  /// The memory that `read` allocates.
  std::uint64_t bytes = 0;
  /// Names the file and the offset, to begin a message with.
  std::string place;
  /// Any number of threads may decompress at once, even after the `RootTree` is gone.
  std::function<Basket()> read;
};

class RootTree {
 public:
  virtual ~RootTree() = default;

  virtual std::string name() const = 0;
  virtual std::uint64_t entries() const = 0;
  /// The names of the branches that have no sub-branches.
  virtual std::vector<std::string> branches() const = 0;
  /// Finds the basket that holds `entry`. The entries of the branch must vary in size.
  virtual StoredBasket basket_of(const std::string& branch, std::uint64_t entry) = 0;
  /// Calls `visit` for each entry, with the values of branches that each have one number.
  virtual void scan(const std::vector<std::string>& branches,
                    const std::function<void(std::span<const double>)>& visit) = 0;
  /// Throws if the file is cut short, in which case the tree has only the entries that could be salvaged.
  virtual void require_whole_file() const = 0;
};

struct RootIo {
  std::unique_ptr<RootTree> (*open_tree)(const std::string& path, const std::vector<std::string>& names);
  std::unique_ptr<ResultFile> (*create_results)(const PendingFile& output, WriteSettings settings);
  std::unique_ptr<ResultReader> (*open_results)(const std::string& path);
};

/// Loads ROOT. If this build has none, the error says how to get it for the file `path`.
const RootIo& root_io(const std::string& path);

/// Opens the first of the trees `names` that the file or URL has: with ROOT if that can be loaded, else with uproot.
std::unique_ptr<RootTree> open_tree(const std::string& path, const std::vector<std::string>& names);

/// uproot runs in the Python that STRIPUNPACK_PYTHON names, or else in this one, or else in `python3`.
void offer_uproot_python(const std::string& program);

}  // namespace stripunpack
