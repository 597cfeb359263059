#include <fmt/core.h>

#include <cmath>

#include "io/import/readers.hpp"
#include "io/root/root_io.hpp"
#include "support/errors.hpp"

namespace stripunpack::dumps {
namespace {

using Values = std::span<const double>;

std::int64_t whole(double value) {
  if (std::trunc(value) != value || std::abs(value) > 1e15)
    throw WrongValue(fmt::format("{} is not a whole number", value));
  return static_cast<std::int64_t>(value);
}

void read_strip(Values values, Findings& findings) {
  const std::int64_t detid = whole(values[0]);
  const std::int64_t strip = whole(values[1]);
  findings.set_printed_noise(detid, strip, static_cast<float>(values[2]));
  findings.set_pedestal(detid, strip, static_cast<float>(values[3]));
  if (strip % strips_per_apv == 0) {
    findings.set_gain(Findings::Gain::g1, detid, strip / strips_per_apv, static_cast<float>(values[4]));
    findings.set_gain(Findings::Gain::g2, detid, strip / strips_per_apv, static_cast<float>(values[5]));
  }
  if (values[6] != 0) findings.mark_strips(detid, strip, 1);
}

/// The tree has the pixel detector too, as subdetectors 1 and 2.
void read_apv(Values values, Findings& findings) {
  if (values[2] < 3 || values[2] > 6) return;
  findings.set_gain(Findings::Gain::g1, whole(values[0]), whole(values[1]), static_cast<float>(values[3]));
  findings.set_gain(Findings::Gain::g2, whole(values[0]), whole(values[1]), static_cast<float>(values[4]));
}

}  // namespace

void read_tree(const std::string& path, Findings& findings) {
  const auto tree =
      open_tree(path, {"treeDump/StripDBTree", "StripDBTree", "SiStripCalib/APVGain", "APVGain", "readoutMap"});
  tree->require_whole_file();
  std::uint64_t entry = 0;
  const auto place = [&] { return fmt::format("{}: entry {}", path, entry); };
  try {
    if (tree->name() == "readoutMap") {
      tree->scan({"fedId", "fedCh", "detid", "lldChannel"}, [&](Values values) {
        findings.connect_laser(whole(values[0]), whole(values[1]), whole(values[2]), whole(values[3]), place());
        ++entry;
      });
    } else if (tree->name().ends_with("APVGain")) {
      tree->scan({"DetId", "APVId", "SubDet", "PrevGainTick", "Gain"}, [&](Values values) {
        read_apv(values, findings);
        ++entry;
      });
    } else {
      findings.has_quality = true;
      tree->scan({"detId", "istrip", "noise", "pedestal", "g1", "g2", "isBad"}, [&](Values values) {
        read_strip(values, findings);
        ++entry;
      });
    }
  } catch (const WrongValue& wrong) {
    throw FileError(place() + ": " + wrong.what());
  }
}

}  // namespace stripunpack::dumps
