#include "plugins/replay/event_file.hpp"

#include "plugins/replay/frd_file.hpp"
#include "plugins/replay/toy_file.hpp"

namespace stripunpack {

std::unique_ptr<EventFile> open_event_file(const std::string& path) {
  const auto file = std::make_shared<const InputFile>(path);
  if (file->size() == 0 || ToyFile::recognises(*file)) return std::make_unique<ToyFile>(file);
  if (FrdFile::recognises(*file)) return std::make_unique<FrdFile>(file);
  file->fail(0, "this is not a file of raw events: it begins neither like FRD nor like the toy layout (.bin)");
}

}  // namespace stripunpack
