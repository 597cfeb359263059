#pragma once

#include <memory>
#include <utility>

#include "cuda_utils/mirrored.hpp"
#include "dataformats/cabling.hpp"

namespace stripunpack {

struct Description;

/// Columns whose rows follow a `Cabling`, which they keep alive. The views that it gives have `cabling` filled in.
template <class View>
class Product : private Mirrored<View> {
 public:
  using view_type = View;
  static constexpr const char* name = View::name;

  template <Place Where>
  Product(ColumnBlock<View, Where> block, std::shared_ptr<const Cabling> cabling)
      : Mirrored<View>(std::move(block)), cabling_(std::move(cabling)) {}

  using Mirrored<View>::is_on_host;
  using Mirrored<View>::is_on_device;
  using Mirrored<View>::start_fetch;
  using Mirrored<View>::continue_fetch;
  using Mirrored<View>::fetch;

  const std::shared_ptr<const Cabling>& cabling() const { return cabling_; }
  View host() const { return with(Mirrored<View>::host(), cabling_->host()); }
  View device(const Stream& stream) { return with(Mirrored<View>::device(stream), cabling_->device()); }

 private:
  static View with(View view, const CablingView& cabling) {
    view.cabling = cabling;
    return view;
  }

  std::shared_ptr<const Cabling> cabling_;
};

}  // namespace stripunpack
