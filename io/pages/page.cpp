#include "io/pages/page.hpp"

#include <yaml-cpp/binary.h>
#include <zlib.h>

#include <new>
#include <vector>

namespace stripunpack {
namespace {

std::string packed(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> bytes(size);
  if (compress(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK)
    throw std::bad_alloc();
  return YAML::EncodeBase64(bytes.data(), size);
}

}  // namespace

std::string make_page(std::string_view page_template,
                      std::initializer_list<std::pair<std::string_view, std::string_view>> marks_and_texts) {
  std::string page(page_template);
  for (const auto& [mark, text] : marks_and_texts) page.replace(page.find(mark), mark.size(), packed(text));
  return page;
}

}  // namespace stripunpack
