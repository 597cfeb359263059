#include "engine/plugin.hpp"
#include "plugins/replay/record.hpp"
#include "plugins/replay/replay.hpp"

namespace stripunpack {
namespace {

void describe(Plugin& plugin) {
  plugin.add<Replay>("replay", "The source that reads files of raw events. Makes RawEvent.");
  plugin.add<Record>("record", "Writes raw events to a file that `replay` reads.");
}

}  // namespace
}  // namespace stripunpack

STRIPUNPACK_PLUGIN(stripunpack::describe)
