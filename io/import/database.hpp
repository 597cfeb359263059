#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct sqlite3;
struct sqlite3_stmt;

namespace stripunpack::dumps {

/// The tables of a copy of CMS's conditions database, as an SQLite file. Every failure is a `FileError`.
class Database {
 public:
  struct Tag {
    std::string time_type;  ///< `Run`, `Lumi` or `Time`, which says what its keys are
    std::string class_name;
    std::uint64_t last_key;
  };
  struct Interval {
    std::uint64_t since;
    std::string hash;
    std::string inserted;
  };
  struct GlobalTag {
    std::string snapshot;
    std::map<std::string, std::string> tags;  ///< by record; those with a label are left out
  };

  /// Refuses the formats from before 2015, by their names.
  explicit Database(std::string path);

  const std::string& path() const { return path_; }
  const std::map<std::string, Tag>& tags() const { return tags_; }
  const std::map<std::string, GlobalTag>& global_tags() const { return global_tags_; }
  bool has_strip_conditions() const;
  /// Those of one tag, or of all if `tag` is empty, in the order of their starts and then of their insertion.
  std::map<std::string, std::vector<Interval>> intervals(const std::string& tag) const;
  /// Checks the payload's class and its hash.
  std::vector<std::uint8_t> payload(const std::string& hash, const std::string& class_name) const;

  /// Lists the global tags, tags, classes and intervals.
  std::string describe() const;

 private:
  /// Calls `visit` for each row. `argument` takes the place of a `?`.
  void query(const std::string& sql, const std::function<void(sqlite3_stmt*)>& visit,
             const std::string& argument = "") const;
  [[noreturn]] void fail(const std::string& cause) const;

  std::string path_;
  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, Tag> tags_;
  std::map<std::string, GlobalTag> global_tags_;
};

/// A key of the tag as a run, a run and lumi section, or a time.
std::string describe_key(const Database::Tag& tag, std::uint64_t key);

}  // namespace stripunpack::dumps
