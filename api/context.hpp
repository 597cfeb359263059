#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "cuda_utils/backend.hpp"
#include "cuda_utils/context.hpp"
#include "dataformats/cabling.hpp"
#include "include/stripunpack/embed.hpp"
#include "pipeline/stream_watcher.hpp"

namespace stripunpack {

/// Makes a GPU current, and afterwards the one that the host's thread had before. Without a GPU it does nothing.
class DeviceScope {
 public:
  explicit DeviceScope(std::optional<int> device);
  ~DeviceScope();
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  std::optional<int> former_;
};

struct api::Context::State {
  State(Backend given, const stripunpack::ContextOptions& options);

  /// The cabling of calls without conditions, made when it is first needed.
  std::shared_ptr<const Cabling> fed_order();

  Backend backend;
  std::optional<int> device;
  stripunpack::Context context;
  std::optional<StreamWatcher> watcher;  ///< with a GPU

 private:
  std::mutex mutex_;
  std::shared_ptr<const Cabling> fed_order_;
};

}  // namespace stripunpack
