#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string_view>

#include "support/errors.hpp"
#include "support/output_file.hpp"
#include "support/text.hpp"

namespace stripunpack {
namespace {

struct Extension {
  std::string_view text;
  std::string_view stands_for;
  std::optional<OutputFormat> fits;
};

/// The first that fits a format is its usual one.
constexpr auto extensions = std::to_array<Extension>({
    {".raw", "FRD", OutputFormat::raw_events},
    {".frd", "FRD", OutputFormat::raw_events},
    {".bin", "the toy layout", OutputFormat::raw_events},
    {".h5", "HDF5", OutputFormat::hdf5},
    {".hdf5", "HDF5", OutputFormat::hdf5},
    {".hdf", "HDF5", OutputFormat::hdf5},
    {".root", "ROOT", OutputFormat::root},
    {".json", "JSON", OutputFormat::json},
    {".txt", "plain text", OutputFormat::json},
    {".html", "HTML", OutputFormat::html},
    {".htm", "HTML", OutputFormat::html},
    {".dat", "a streamer file"},
    {".csv", "CSV", OutputFormat::csv},
    {".tsv", "TSV"},
    {".xlsx", "a spreadsheet"},
    {".xml", "XML"},
    {".yaml", "YAML"},
    {".yml", "YAML"},
    {".md", "Markdown"},
    {".db", "SQLite"},
    {".sqlite", "SQLite"},
    {".parquet", "Parquet"},
    {".npy", "NumPy"},
    {".npz", "NumPy"},
    {".pdf", "PDF"},
    {".png", "PNG"},
    {".jpg", "JPEG"},
    {".svg", "SVG"},
    {".gz", "gzip"},
    {".bz2", "bzip2"},
    {".xz", "xz"},
    {".zst", "zstd"},
    {".zip", "ZIP"},
    {".tar", "tar"},
});

}  // namespace

void require_output_name(const std::string& path, OutputFormat format) {
  const std::filesystem::path name = std::filesystem::path(path).filename();
  if (name == "-") throw ConfigError("an output cannot be named -; give the name of a file");
  const auto* given = std::ranges::find(extensions, lower_case(name.extension().string()), &Extension::text);
  if (given == extensions.end() || given->fits == format) return;
  const auto* usual = std::ranges::find(extensions, format, &Extension::fits);
  throw ConfigError(fmt::format("{} would be written as {}, but {} stands for {}; give this output a name in {}", path,
                                usual->stands_for, given->text, given->stands_for, usual->text));
}

}  // namespace stripunpack
