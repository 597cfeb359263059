#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cuda_utils/context.hpp"
#include "dataformats/cabling.hpp"
#include "engine/backend.hpp"
#include "engine/stream_watcher.hpp"
#include "support/process_local.hpp"

namespace stripunpack {

/// A back end with what all its executors share: the GPU, the memory pools and the watcher. Any thread may use it.
class Engine {
 public:
  /// Without a back end that is `asked` for, it takes cuda if `options.device` is usable, and else cpu. Otherwise it
  /// throws a `DeviceError` that says why not.
  Engine(std::optional<Backend> asked, ContextOptions options);

  Backend backend() const { return backend_; }
  /// Why `auto` has chosen this back end; empty if it was asked for by name.
  const std::string& choice() const { return choice_; }
  const Context& context() const { return context_; }
  /// Null without a GPU.
  StreamWatcher* watcher() { return watcher_.get(); }
  /// The order of the products of events without conditions, made when it is first needed.
  std::shared_ptr<const Cabling> fed_order();

 private:
  Backend backend_;
  std::string choice_;
  Context context_;
  ProcessLocal<StreamWatcher> watcher_;
  std::mutex mutex_;
  std::shared_ptr<const Cabling> fed_order_;
};

}  // namespace stripunpack
