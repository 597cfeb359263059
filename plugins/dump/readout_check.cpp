#include "plugins/dump/readout_check.hpp"

#include "plugins/unpack/rules/fed_buffer.hpp"

namespace stripunpack {
namespace {

using Data = ReadoutCheck::Data;

bool gives(fed::Mode mode, Data data) {
  if (data == Data::medians) return mode == fed::Mode::zs;
  if (data == Data::suppressed_digis) return mode == fed::Mode::virgin_raw || mode == fed::Mode::processed_raw;
  return mode != fed::Mode::scope;
}

}  // namespace

void ReadoutCheck::add(const RawEventView& raw) {
  for (std::uint32_t i = 0; i < raw.fragments.size() && !has_data_; ++i) {
    if (!raw.fragments[i].is_present()) continue;
    FedBuffer buffer(raw.buffer(raw.fragments[i]).data(), raw.fragments[i].size);
    if (buffer.open() != Reason::ok) continue;
    has_feds_ = true;
    has_data_ = gives(buffer.mode(), wanted_);
  }
}

std::string_view ReadoutCheck::finding() const {
  if (!has_feds_ || has_data_) return "";
  if (wanted_ == Data::medians) return "only the full zero-suppressed readout mode has medians, and no FED is in it";
  if (wanted_ == Data::suppressed_digis) return "only raw channels are suppressed, and no FED is in a raw readout mode";
  return "all FEDs are in the readout mode scope, whose samples have no place in a module";
}

}  // namespace stripunpack
