#include "io/import/tags.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "io/import/payloads.hpp"
#include "support/errors.hpp"

namespace stripunpack::dumps {
namespace {

/// The highest run or lumi section.
constexpr std::uint64_t highest = std::numeric_limits<std::uint32_t>::max();

/// Times are stored as text, with any number of decimals. These compare rightly.
std::string digits_of(std::string time) {
  std::erase_if(time, [](char letter) { return letter < '0' || letter > '9'; });
  time.resize(std::string_view("YYYYMMDDhhmmssnnnnnnnnn").size(), '0');
  return time;
}

class DatabaseReader {
 public:
  DatabaseReader(const Database& database, const Choice& choice)
      : database_(database), choice_(choice), global_tag_(choose_global_tag()) {}

  std::string read(const Record& record, Findings& findings, Provenance& provenance) const {
    const bool is_wanted = !record.is_offline_only || choice_.quality == Choice::Quality::offline;
    const std::string name = is_wanted ? tag_of(record) : "";
    if (name.empty()) return "";
    const auto tag = database_.tags().find(name);
    if (tag == database_.tags().end())
      refuse(fmt::format("the tag {0} of {1} is missing; give another with --tag {1}=TAG", name, record.name));
    if (tag->second.class_name != record.class_name) {
      refuse(fmt::format("the tag {} has the class {}, but {} needs {}", name, tag->second.class_name, record.name,
                         record.class_name));
    }
    const auto [interval, last_key] = find_interval(record, name, tag->second);
    const std::string place = fmt::format("{}: tag {}", database_.path(), name);
    provenance.limit_to(runs_of(tag->second, interval.since, last_key), place);
    try {
      const auto bytes = database_.payload(interval.hash, tag->second.class_name);
      return fmt::format("  {:<21} {}, since {}, payload {}: {}\n", record.name, name,
                         describe_key(tag->second, interval.since), interval.hash,
                         read_payload(record, bytes, place, findings));
    } catch (const WrongValue& wrong) {
      throw FileError(fmt::format("{}: payload {}: {}", place, interval.hash, wrong.what()));
    }
  }

 private:
  /// Null if the database has none.
  const Database::GlobalTag* choose_global_tag() const {
    const auto& all = database_.global_tags();
    if (all.contains(choice_.global_tag)) return &all.at(choice_.global_tag);
    if (all.size() <= 1) return all.empty() ? nullptr : &all.begin()->second;
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const auto& entry : all) names.push_back(entry.first);
    refuse(fmt::format("it has the global tags {}; choose one with --global-tag", fmt::join(names, ", ")));
  }

  bool is_given(const Record& record) const { return choice_.tags.contains(std::string(record.name)); }

  /// Empty if this database has nothing for the record.
  std::string tag_of(const Record& record) const {
    const std::string key(record.name);
    if (is_given(record)) return database_.tags().contains(choice_.tags.at(key)) ? choice_.tags.at(key) : "";
    if (global_tag_ == nullptr) return only_tag_of(record);
    return global_tag_->tags.contains(key) ? global_tag_->tags.at(key) : "";
  }

  /// Without a global tag, only its class says what a tag is for.
  std::string only_tag_of(const Record& record) const {
    std::vector<std::string> tags;
    for (const auto& entry : database_.tags()) {
      const auto names_it = [&](const auto& given) { return given.second == entry.first; };
      if (entry.second.class_name == record.class_name && std::ranges::none_of(choice_.tags, names_it))
        tags.push_back(entry.first);
    }
    if (tags.empty()) return "";
    std::vector<std::string_view> uses;
    for (const Record& other : records) {
      if (other.class_name == record.class_name) uses.push_back(other.name);
    }
    if (uses.size() > 1) {
      refuse(fmt::format("the tag {0} could be for {1}; add --tag RECORD={0}, or --tag RECORD= for each that has none",
                         tags[0], fmt::join(uses, " or ")));
    }
    if (tags.size() > 1)
      refuse(fmt::format("{0} could have the tag {1}; add --tag {0}=TAG", record.name, fmt::join(tags, " or ")));
    return tags[0];
  }

  std::uint64_t key_of(const Record& record, const std::string& name, const Database::Tag& tag) const {
    if (tag.time_type == "Run") return *choice_.run;
    if (tag.time_type == "Lumi") return std::uint64_t{*choice_.run} << 32U | choice_.lumi.value_or(1);
    if (tag.time_type != "Time")
      throw FileError(
          fmt::format("{}: the tag {} has the unknown time type '{}'", database_.path(), name, tag.time_type));
    if (choice_.time) return *choice_.time;
    refuse(
        fmt::format("{0} goes by time; add a moment of the run, like --time 2024-06-01T12:00:00Z, or leave it out "
                    "with --tag {0}=",
                    record.name));
  }

  /// The chosen run, and those that an interval is known to cover whole. A time says nothing of other runs.
  RunRange runs_of(const Database::Tag& tag, std::uint64_t first_key, std::uint64_t last_key) const {
    const std::uint32_t run = *choice_.run;
    if (tag.time_type == "Time") return {run, run};
    if (tag.time_type == "Lumi") {
      first_key = (first_key >> 32U) + ((first_key & highest) > 1 ? 1 : 0);
      last_key = last_key < highest ? 0 : (last_key - highest) >> 32U;
    }
    return {static_cast<std::uint32_t>(std::min<std::uint64_t>(first_key, run)),
            static_cast<std::uint32_t>(std::clamp<std::uint64_t>(last_key, run, highest))};
  }

  /// The last that has begun, with its last key. Of those with one start, it is the one that was inserted last.
  std::pair<Database::Interval, std::uint64_t> find_interval(const Record& record, const std::string& name,
                                                             const Database::Tag& tag) const {
    const std::uint64_t key = key_of(record, name, tag);
    const std::string lack =
        fmt::format("the tag {} of {} has nothing for {}", name, record.name, describe_key(tag, key));
    if (key > tag.last_key) refuse(fmt::format("{}: it ends at {}", lack, describe_key(tag, tag.last_key)));
    std::vector<Database::Interval> intervals = std::move(database_.intervals(name)[name]);
    const bool has_begun = !intervals.empty() && intervals.front().since <= key;
    const std::string snapshot = global_tag_ == nullptr || is_given(record) ? "" : global_tag_->snapshot;
    if (choice_.obeys_snapshot && !snapshot.empty())
      std::erase_if(intervals, [&](const auto& one) { return digits_of(one.inserted) > digits_of(snapshot); });

    const auto next = std::ranges::find_if(intervals, [&](const auto& one) { return one.since > key; });
    const std::uint64_t last_key = next == intervals.end() ? tag.last_key : std::min(tag.last_key, next->since - 1);
    const bool ends_in_run = last_key < (key | highest);
    if (tag.time_type == "Lumi" && !choice_.lumi && ends_in_run)
      refuse(fmt::format("the tag {} changes within run {}; add --lumi", name, *choice_.run));
    if (next != intervals.begin()) return {*std::prev(next), last_key};
    if (has_begun) {
      refuse(fmt::format("{} from before the snapshot of {}; if it has the times of a copy, add --no-snapshot", lack,
                         snapshot));
    }
    refuse(intervals.empty() ? lack : fmt::format("{}: it begins at {}", lack, describe_key(tag, next->since)));
  }

  [[noreturn]] void refuse(const std::string& cause) const { throw ConfigError(database_.path() + ": " + cause); }

  const Database& database_;
  const Choice& choice_;
  const Database::GlobalTag* global_tag_;
};

}  // namespace

void check_choice(const Choice& choice, std::span<const Database> databases) {
  if (databases.empty() && (choice.lumi || choice.time || choice.quality != Choice::Quality::offline))
    throw ConfigError("--lumi, --time and --quality choose from a conditions database, and none of the files is one");
  const auto require = [&](const char* what, const std::string& name, auto names_of) {
    const auto has_it = [&](const Database& one) { return std::invoke(names_of, one).contains(name); };
    if (name.empty() || std::ranges::any_of(databases, has_it)) return;
    throw ConfigError(fmt::format("no file has the {} '{}'; `conditions show` lists those of a database", what, name));
  };
  require("global tag", choice.global_tag, &Database::global_tags);
  for (const auto& entry : choice.tags) require("tag", entry.second, &Database::tags);
}

std::string read_database(const Database& database, const Choice& choice, Findings& findings, Provenance& provenance) {
  if (!database.has_strip_conditions()) throw FileError(database.path() + ": this database has no strip conditions");
  if (!choice.run) throw ConfigError(database.path() + ": a database has the conditions of many runs; add --run");
  const DatabaseReader reader(database, choice);
  std::string lines;
  for (const Record& record : records) lines += reader.read(record, findings, provenance);
  if (lines.empty())
    throw ConfigError(database.path() + ": none of its tags is chosen; name one with --tag RECORD=TAG");
  return lines;
}

}  // namespace stripunpack::dumps
