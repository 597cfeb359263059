#include "app/input_flags.hpp"

#include "io/raw/event_input.hpp"

namespace stripunpack {

void InputFlags::declare(CommandLine& line) {
  InputOptions defaults;
  Parameters parameters;
  defaults.declare(parameters);
  line.collect(parameters.all(), given_, "Input", {"files", "select"});
  line.repeated("--select", select_, "only these events: RUN:LUMI:EVENT,... where * stands for any");
}

void InputFlags::apply(Section& source) const {
  for (const Setting& setting : given_.settings) source.set(setting);
  if (!select_.empty()) source.set_list("select", select_);
}

}  // namespace stripunpack
