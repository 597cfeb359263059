#include "plugins/monitor/page.hpp"

#include <yaml-cpp/binary.h>
#include <zlib.h>

#include <new>
#include <vector>

namespace stripunpack::monitor {

/// The files of page/, joined into one HTML text. page.cmake writes the definition.
extern const std::string_view page_template;

namespace {

/// Compresses the text and encodes it in base64. That keeps the page small, and nothing in the text can be taken for
/// markup.
std::string packed(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::vector<Bytef> bytes(size);
  if (compress(bytes.data(), &size, reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK)
    throw std::bad_alloc();
  return YAML::EncodeBase64(bytes.data(), size);
}

}  // namespace

std::string make_page(std::string_view result_json, std::string_view title) {
  std::string page(page_template);
  const auto fill_in = [&](std::string_view mark, std::string_view text) {
    page.replace(page.find(mark), mark.size(), packed(text));
  };
  fill_in("%TITLE%", title);
  fill_in("%RESULT%", result_json);
  return page;
}

}  // namespace stripunpack::monitor
