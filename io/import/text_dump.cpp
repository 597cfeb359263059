#include <fmt/core.h>

#include "dataformats/detid.hpp"
#include "io/import/cabling_lines.hpp"
#include "io/import/readers.hpp"
#include "support/errors.hpp"
#include "support/text_table.hpp"

namespace stripunpack::dumps {
namespace {

/// Lines are told apart by their keywords, and all others are passed over. Lines of bare numbers mean what the last
/// heading has said.
class TextDump {
 public:
  TextDump(const std::string& path, Role role, std::optional<std::uint32_t> run, Findings& findings)
      : path_(path), table_(path), role_(role), run_(run), findings_(findings), cabling_(findings, [this] {
          return fmt::format("{}: line {}", path_, table_.line());
        }) {}

  bool read() {
    std::vector<std::string_view> words;
    try {
      for (auto fields = table_.next_row(); !fields.empty(); fields = table_.next_row()) {
        const Words line = Words::split(fields, words);
        if (!line.is_integer(0) && (read_labelled(line) || read_heading(line) || cabling_.read(line))) {
          is_dump_ = true;
        } else if (line.is_integer(0)) {
          read_numbers(line);
        }
      }
      cabling_.require_whole();
    } catch (const WrongValue& wrong) {
      table_.fail(wrong.what());
    }
    finish_report();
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
      findings_.set_gain(Findings::gain_of(role_), detid, rest.integer(2, "APV"), rest.last_real(3, "gain"));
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
    // A heading with further columns, or with commas, is that of a table.
    if (line.size() == 3 && line[0] == "detid" && line[1] == "strip" && (line[2] == "noise" || line[2] == "pedestal") &&
        table_.text().find_first_of(",;") == std::string::npos) {
      listed_ = line[2] == "noise" ? Role::noise : Role::pedestals;
      return false;  // only the lines below tell a list from a table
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
    }
  }

  /// `DETID STRIP VALUE` begins a module, and `STRIP VALUE` goes on with it.
  void read_list_line(const Words& line) {
    if (!line.is_integer(1) && line.size() != 2) return;  // such as the logger's closing table
    const std::size_t strip = is_strip_detid(line.integer(0, "detid")) ? 1 : 0;
    if (strip == 1) listed_detid_ = line.integer(0, "detid");
    if (listed_detid_ == 0) return;
    is_dump_ = true;
    set_strip(listed_, listed_detid_, line.integer(strip, "strip"), line.last_real(strip + 1, "value"));
  }

  void set_strip(Role quantity, std::int64_t detid, std::int64_t strip, float value) {
    if (quantity != Role::noise && quantity != Role::pedestals)
      throw ConfigError(path_ + " has values of strips, and does not say which; give it with --noise or --pedestals");
    findings_.set_strip(quantity, detid, strip, value);
  }

  /// A report of `SiStripQualityStatistics` has a block for each range of runs, in rising order.
  void begin_block(std::int64_t first_run) {
    if (++blocks_ > 1 && !run_) throw ConfigError(path_ + " reports on several ranges of runs; choose one with --run");
    is_in_force_ = !run_ || std::cmp_less_equal(first_run, *run_);
    if (is_in_force_) report_.emplace();
  }

  /// The line has flags for the module, its three fibres and their six APVs, with `x` for the middle ones of a small
  /// module.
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
    findings_.mark_none();
    findings_.file.counts["quality report"] = 1;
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
  /// The quantity that the last `%MSG` line has named, and the one that the last heading has.
  Role named_ = Role::by_content;
  Role listed_ = Role::by_content;
  std::int64_t listed_detid_ = 0;

  std::size_t blocks_ = 0;
  bool is_in_force_ = false;
  /// The bad parts in the block for the wanted run: a detid and its APV, or no APV if the whole module is bad.
  std::optional<std::vector<std::pair<std::int64_t, std::optional<std::int64_t>>>> report_;
};

}  // namespace

bool read_text_dump(const std::string& path, Role role, std::optional<std::uint32_t> run, Findings& findings) {
  return TextDump(path, role, run, findings).read();
}

}  // namespace stripunpack::dumps
