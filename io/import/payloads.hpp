#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "io/import/findings.hpp"

namespace stripunpack::dumps {

/// A use that CMSSW makes of a payload.
struct Record {
  enum class Content : std::uint8_t { cabling, noise, pedestals, g1, g2, bad_strips, voltages, run_info };

  std::string_view name;
  std::string_view class_name;
  Content content;
  bool is_offline_only = false;
};

inline constexpr std::array records{Record{"SiStripFedCablingRcd", "SiStripFedCabling", Record::Content::cabling},
                                    Record{"SiStripNoisesRcd", "SiStripNoises", Record::Content::noise},
                                    Record{"SiStripPedestalsRcd", "SiStripPedestals", Record::Content::pedestals},
                                    Record{"SiStripApvGainRcd", "SiStripApvGain", Record::Content::g1},
                                    Record{"SiStripApvGain2Rcd", "SiStripApvGain", Record::Content::g2},
                                    Record{"SiStripBadChannelRcd", "SiStripBadStrip", Record::Content::bad_strips},
                                    Record{"SiStripBadFiberRcd", "SiStripBadStrip", Record::Content::bad_strips},
                                    Record{"SiStripBadModuleRcd", "SiStripBadStrip", Record::Content::bad_strips},
                                    Record{"SiStripBadStripRcd", "SiStripBadStrip", Record::Content::bad_strips, true},
                                    Record{"SiStripDetVOffRcd", "SiStripDetVOff", Record::Content::voltages},
                                    Record{"RunInfoRcd", "RunInfo", Record::Content::run_info, true}};

/// Adds a payload to the findings, and returns how many modules or FEDs it lists, as text. `place` names it for later
/// messages. Throws `WrongValue`.
std::string read_payload(const Record& record, std::span<const std::uint8_t> bytes, const std::string& place,
                         Findings& findings);

}  // namespace stripunpack::dumps
