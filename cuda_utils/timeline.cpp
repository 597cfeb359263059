#include "cuda_utils/timeline.hpp"

namespace stripunpack {

Timeline::Timeline() {
  static std::atomic<std::size_t> made = 0;
  number_ = made++;
}

}  // namespace stripunpack
