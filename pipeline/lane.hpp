#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "pipeline/batch.hpp"
#include "pipeline/component.hpp"

namespace stripunpack {

/// A stream with its own modules, and the batch that is passing through them.
///
/// The modules acquire one after another, without waiting, up to the first that needs something on the host. Then the
/// stream must finish, the modules so far produce, and the rest go on.
class Lane {
 public:
  struct Stage {
    std::string name;
    std::vector<Need> needs;
    std::unique_ptr<Module> module;
  };

  /// `host_products` are the indices of the products that anything reads on the host.
  Lane(Batch batch, std::vector<Stage> stages, std::vector<std::size_t> host_products);

  Batch& batch() { return batch_; }
  void load(const Source::Claim& claim);
  /// Runs all that can run now. True means: call again when the stream has finished.
  bool advance();

  /// The place of the current batch in the input.
  std::uint64_t sequence = 0;

 private:
  bool is_ready(const Stage& stage);
  void produce();
  bool start_fetches();

  Batch batch_;
  std::vector<Stage> stages_;
  std::vector<std::size_t> host_products_;
  std::size_t next_ = 0;
  std::vector<Stage*> to_produce_;
};

}  // namespace stripunpack
