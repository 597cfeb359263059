#include <fmt/core.h>

#include "plugins/import/cabling_lines.hpp"
#include "plugins/import/readers.hpp"
#include "support/errors.hpp"
#include "support/text_table.hpp"

namespace stripunpack::dumps {
namespace {

using Gain = Findings::Gain;

/// Lines are told apart by their keywords, and all others are passed over. Lines of bare numbers mean what the last
/// heading or the user has said.
class TextDump {
 public:
  TextDump(const std::string& path, Role role, std::optional<std::uint32_t> run, Findings& findings)
      : path_(path), table_(path), role_(role), run_(run), findings_(findings), cabling_(findings, [this] {
          return fmt::format("{}: line {}", path_, table_.line());
        }) {}

  bool read() {
    std::vector<std::string_view> words;
    try {
      for (auto fields = table_.next_row(); !fields.empty() && !is_table_; fields = table_.next_row()) {
        const Words line = Words::split(fields, words);
        if (!line.is_integer(0) && (read_labelled(line) || read_heading(line) || cabling_.read(line))) {
          is_dump_ = has_keywords_ = true;
        } else if (!has_keywords_ && (gain_kind() || role_ == Role::bad)) {
          read_table_line(line);
        } else if (line.is_integer(0)) {
          read_numbers(line);
        }
      }
      cabling_.require_whole();
    } catch (const WrongValue& wrong) {
      table_.fail(wrong.what());
    }
    finish_report();
    if (!is_dump_ && role_ == Role::by_content && has_bare_detids_) {
      throw ConfigError(path_ + " has bare numbers, which could mean several things; give it with --g1, --g2 or --bad");
    }
    return is_dump_;
  }

 private:
  bool read_labelled(const Words& line) {
    const std::optional<Words> found = line.after({"detid"});
    if (!found || !found->is_integer(0)) return false;
    const Words& rest = *found;
    const std::int64_t detid = rest.integer(0, "detid");
    if (rest[1] == "strip" && rest[4] == "flag") {
      findings_.mark_strips(detid, rest.integer(2, "strip"), rest.integer(3, "number of strips"));
    } else if (rest[1] == "strip") {
      set_strip(named_ == Role::by_content ? role_ : named_, detid, rest.integer(2, "strip"),
                rest.last_real(3, "value"));
    } else if (rest[1] == "firstbadstrip") {
      findings_.mark_strips(detid, rest.integer(2, "strip"), rest.integer(4, "number of strips"));
    } else if (rest[1] == "apv" && line[0] != "fedkey") {
      findings_.set_gain(gain_kind().value_or(Gain::product), detid, rest.integer(2, "APV"), rest.last_real(3, "gain"));
    } else {
      return false;
    }
    return true;
  }

  bool read_heading(const Words& line) {
    if (line[0].starts_with("%msg")) {
      // The readers of noise and of pedestals print the same line, so only the logger tells them apart.
      if (line.after({"sistripnoisesreader"})) named_ = Role::noise;
      if (line.after({"sistrippedestalsreader"})) named_ = Role::pedestals;
      return false;
    }
    if (const auto quantity = line.after({"detid", "strip"});
        quantity && ((*quantity)[0] == "noise" || (*quantity)[0] == "pedestal")) {
      listed_ = (*quantity)[0] == "noise" ? Role::noise : Role::pedestals;
      return true;
    }
    const auto start = line.after({"new", "iov", "starting", "from", "run"});
    if (start) begin_block(start->integer(0, "run"));
    return start.has_value();
  }

  void read_numbers(const Words& line) {
    const std::int64_t first = line.integer(0, "first number");
    if (blocks_ != 0) {
      if (is_strip_detid(first) && is_in_force_) read_report_line(first, line);
    } else if (listed_ != Role::by_content) {
      read_list_line(line);
    } else if (role_ == Role::pedestals && line.size() > strips_per_channel) {
      findings_.pedestal_tables.push_back(path_);
      findings_.counts["table by FED and channel"] = 1;
      is_dump_ = is_table_ = true;
    } else if (is_strip_detid(first)) {
      has_bare_detids_ |= line.size() == 3 || !line.is_integer(1);
    }
  }

  /// `DETID STRIP VALUE` begins a module, and `STRIP VALUE` goes on with it.
  void read_list_line(const Words& line) {
    if (!line.is_integer(1) && line.size() != 2) return;  // such as the logger's closing table
    const std::size_t strip = is_strip_detid(line.integer(0, "detid")) ? 1 : 0;
    if (strip == 1) listed_detid_ = line.integer(0, "detid");
    if (listed_detid_ == 0) throw WrongValue("the list does not begin with the detid of a strip module");
    set_strip(listed_, listed_detid_, line.integer(strip, "strip"), line.last_real(strip + 1, "value"));
  }

  /// A table of gains or bad strips has titles, and data. A line that ends in two numbers is data.
  void read_table_line(const Words& line) {
    if (line.is_integer(0) && is_strip_detid(line.integer(0, "detid"))) {
      read_bare_line(line.integer(0, "detid"), line);
      is_dump_ = true;
    } else if (line.size() >= 2 && line.is_real(line.size() - 2) && line.is_real(line.size() - 1)) {
      throw WrongValue(fmt::format("the line begins with '{}', which is not the detid of a strip module", line[0]));
    } else if (line.after({"detid"}) && ((line.after({"flag"}) && !line.after({"detid", "strip", "flag"})) ||
                                         (line.after({"height"}) && !line.after({"detid", "apv", "height"})))) {
      throw WrongValue("the columns must be `detid strip flag` or `detid apv height`, in that order");
    }
  }

  void read_bare_line(std::int64_t detid, const Words& line) {
    constexpr float nominal_tick_height = 640;
    if (role_ == Role::bad) {
      if (line.size() != 3) throw WrongValue("a list of bad strips has `detid strip flag`");
      if (line.integer(1, "strip") == 0)
        throw WrongValue("a list of bad strips counts them from 1, and this is strip 0");
      findings_.mark_strips(detid, line.integer(1, "strip") - 1, 1);
    } else if (line.size() == 3 && role_ == Role::g1) {
      // Tick marks number the APVs of a small module 0, 1, 4 and 5.
      const std::int64_t apv = line.integer(1, "APV");
      const bool is_small = pairs_of(detid) == 2;
      if (is_small && apv / 2 == 1)
        throw WrongValue(fmt::format("detid {} has the APVs 0, 1, 4 and 5, and no {}", detid, apv));
      findings_.set_gain(Gain::g1, detid, is_small && apv >= 4 ? apv - 2 : apv,
                         line.real(2, "height") / nominal_tick_height);
    } else if (line.size() == 5 || line.size() == 7) {
      for (std::size_t apv = 0; apv + 1 < line.size(); ++apv)
        findings_.set_gain(*gain_kind(), detid, apv, line.real(apv + 1, "gain"));
    } else {
      throw WrongValue("expected a detid and 4 or 6 gains, or for G1 `detid apv height`; decimals need a point");
    }
  }

  void set_strip(Role quantity, std::int64_t detid, std::int64_t strip, float value) {
    if (quantity == Role::noise) {
      findings_.set_printed_noise(detid, strip, value);
    } else if (quantity == Role::pedestals) {
      findings_.set_pedestal(detid, strip, value);
    } else {
      throw ConfigError(path_ + " has values of strips, and does not say which; give it with --noise or --pedestals");
    }
  }

  std::optional<Gain> gain_kind() const {
    if (role_ == Role::g1) return Gain::g1;
    return role_ == Role::g2 ? std::optional(Gain::g2) : std::nullopt;
  }

  /// A report of `SiStripQualityStatistics` has a block for each range of runs, in rising order.
  void begin_block(std::int64_t first_run) {
    if (++blocks_ > 1 && !run_) throw ConfigError(path_ + " reports on several ranges of runs; choose one with --run");
    is_in_force_ = !run_ || std::cmp_less_equal(first_run, *run_);
    if (is_in_force_) report_.emplace();
  }

  /// Flags for the module, its three fibres and their six APVs, with `x` for the middle ones of a small module.
  void read_report_line(std::int64_t detid, const Words& line) {
    if (line.size() != 11) throw WrongValue("a module's line has its detid and 10 flags");
    if (line.integer(1, "flag") != 0) {
      report_->emplace_back(detid, std::nullopt);
      return;
    }
    std::int64_t apv = 0;
    for (std::size_t column = 0; column < ModuleValues::apvs; ++column) {
      if (line[5 + column] == "x") continue;
      if (line.integer(5 + column, "flag") != 0 || line.integer(2 + (column / 2), "flag") != 0)
        report_->emplace_back(detid, apv);
      ++apv;
    }
  }

  void finish_report() {
    if (blocks_ == 0) return;
    if (!report_) throw ConfigError(fmt::format("{} begins after run {}", path_, *run_));
    findings_.has_quality = true;
    findings_.counts["quality report"] = 1;
    for (const auto& [detid, apv] : *report_) {
      if (apv) {
        findings_.mark_strips(detid, *apv * strips_per_apv, strips_per_apv);
      } else {
        findings_.mark_module(detid);
      }
    }
  }

  std::string path_;
  TextTable table_;
  Role role_;
  std::optional<std::uint32_t> run_;
  Findings& findings_;
  CablingLines cabling_;

  bool is_dump_ = false;
  bool has_keywords_ = false;
  bool is_table_ = false;
  bool has_bare_detids_ = false;
  /// The quantity that the logger has named, and that of the last heading.
  Role named_ = Role::by_content;
  Role listed_ = Role::by_content;
  std::int64_t listed_detid_ = 0;

  std::size_t blocks_ = 0;
  bool is_in_force_ = false;
  /// The detids in the block that is in force, each with a bad APV, or with none if it is bad as a whole.
  std::optional<std::vector<std::pair<std::int64_t, std::optional<std::int64_t>>>> report_;
};

}  // namespace

bool read_text_dump(const std::string& path, Role role, std::optional<std::uint32_t> run, Findings& findings) {
  return TextDump(path, role, run, findings).read();
}

}  // namespace stripunpack::dumps
