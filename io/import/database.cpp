#include "io/import/database.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <sqlite3.h>

#include <algorithm>
#include <array>
#include <ctime>
#include <filesystem>
#include <set>
#include <span>

#include "io/import/payloads.hpp"
#include "support/errors.hpp"

namespace stripunpack::dumps {
namespace {

std::span<const std::uint8_t> bytes_at(sqlite3_stmt* row, int column) {
  const auto* bytes = static_cast<const std::uint8_t*>(sqlite3_column_blob(row, column));
  return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(row, column))};
}

std::string text_at(sqlite3_stmt* row, int column) {
  const unsigned char* text = sqlite3_column_text(row, column);
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// Keys are unsigned, and SQLite has only signed integers.
std::uint64_t key_at(sqlite3_stmt* row, int column) { return sqlite3_column_int64(row, column); }

std::string sha1(std::span<const std::uint8_t> bytes) {
  std::array<unsigned char, 20> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha1(), nullptr) != 1)
    throw FileError("payloads cannot be checked, because this system's OpenSSL refuses SHA-1");
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

}  // namespace

Database::Database(std::string path) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  // SQLite would take a relative path that begins with `file:` for a URI.
  const int status = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &opened, SQLITE_OPEN_READONLY, nullptr);
  connection_ = {opened, sqlite3_close};
  if (status != SQLITE_OK) fail(fmt::format("SQLite cannot open it: {}", sqlite3_errstr(status)));
  // A view is a program of the file's, which need not end.
  sqlite3_db_config(opened, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);

  std::set<std::string> tables;
  query("SELECT upper(name) FROM sqlite_master WHERE type = 'table'",
        [&](sqlite3_stmt* row) { tables.insert(text_at(row, 0)); });
  if (!tables.contains("PAYLOAD")) {
    constexpr std::array<std::pair<const char*, const char*>, 3> old_formats{
        {{"ORA_DB", "a conditions database in the old ORA format"},
         {"POOL_RSS_DB", "a conditions database in the old POOL format"},
         {"TAGINVENTORY_TABLE", "an old global tag, which only lists other files"}}};
    for (const auto& [table, format] : old_formats) {
      if (tables.contains(table))
        fail(fmt::format("this is {}. Only the format of 2015 and later is read; dump it with CMSSW", format));
    }
    fail("this SQLite file is not a conditions database: it has no table PAYLOAD");
  }
  query("SELECT NAME, TIME_TYPE, OBJECT_TYPE, ifnull(END_OF_VALIDITY, -1) FROM TAG",
        [&](sqlite3_stmt* row) { tags_[text_at(row, 0)] = {text_at(row, 1), text_at(row, 2), key_at(row, 3)}; });
  if (tables.contains("GLOBAL_TAG")) {
    query("SELECT NAME, SNAPSHOT_TIME FROM GLOBAL_TAG",
          [&](sqlite3_stmt* row) { global_tags_[text_at(row, 0)].snapshot = text_at(row, 1); });
  }
  if (tables.contains("GLOBAL_TAG_MAP")) {
    query("SELECT GLOBAL_TAG_NAME, RECORD, TAG_NAME FROM GLOBAL_TAG_MAP WHERE ifnull(LABEL, '') IN ('-', '')",
          [&](sqlite3_stmt* row) { global_tags_[text_at(row, 0)].tags[text_at(row, 1)] = text_at(row, 2); });
  }
}

bool Database::has_strip_conditions() const {
  return std::ranges::any_of(tags_, [](const auto& tag) {
    return std::ranges::count(records, std::string_view(tag.second.class_name), &Record::class_name) != 0;
  });
}

std::map<std::string, std::vector<Database::Interval>> Database::intervals(const std::string& tag) const {
  std::map<std::string, std::vector<Interval>> found;
  query(
      fmt::format("SELECT TAG_NAME, SINCE, PAYLOAD_HASH, INSERTION_TIME FROM IOV {} "
                  "ORDER BY SINCE < 0, SINCE, INSERTION_TIME",
                  tag.empty() ? "" : "WHERE TAG_NAME = ?"),
      [&](sqlite3_stmt* row) { found[text_at(row, 0)].push_back({key_at(row, 1), text_at(row, 2), text_at(row, 3)}); },
      tag);
  return found;
}

std::vector<std::uint8_t> Database::payload(const std::string& hash, const std::string& class_name) const {
  // The hash is that of the class's name and the data together.
  std::vector<std::uint8_t> bytes;
  const auto take = [&](sqlite3_stmt* row) {
    if (text_at(row, 0) != class_name)
      fail(fmt::format("payload {} has the class {}, but its tag has {}", hash, text_at(row, 0), class_name));
    const auto data = bytes_at(row, 1);
    bytes.resize(class_name.size() + data.size());
    std::ranges::copy(data, std::ranges::copy(class_name, bytes.begin()).out);
  };
  query("SELECT OBJECT_TYPE, DATA FROM PAYLOAD WHERE HASH = ? LIMIT 1", take, hash);
  if (bytes.empty()) fail(fmt::format("payload {} of class {} is missing", hash, class_name));
  if (const std::string found = sha1(bytes); found != hash)
    fail(fmt::format("payload {} of class {} is damaged: its hash is {}", hash, class_name, found));
  bytes.erase(bytes.begin(), bytes.begin() + std::ssize(class_name));
  return bytes;
}

std::string Database::describe() const {
  std::string text = global_tags_.empty() ? "no global tag\n" : "";
  for (const auto& [name, global_tag] : global_tags_) {
    text +=
        fmt::format("global tag {}, snapshot {}\n", name, global_tag.snapshot.empty() ? "none" : global_tag.snapshot);
    for (const auto& [record, tag] : global_tag.tags) text += fmt::format("  {:<21} {}\n", record, tag);
  }
  auto all = intervals("");
  for (const auto& [name, tag] : tags_) {
    text += fmt::format("tag {}, class {}\n", name, tag.class_name);
    for (const auto& [since, hash, inserted] : all[name])
      text += fmt::format("  since {}: payload {}, inserted {}\n", describe_key(tag, since), hash, inserted);
    if (tag.last_key != ~std::uint64_t{0}) text += fmt::format("  until {}\n", describe_key(tag, tag.last_key));
  }
  return has_strip_conditions() ? text : text + "this database has no strip conditions\n";
}

void Database::query(const std::string& sql, const std::function<void(sqlite3_stmt*)>& visit,
                     const std::string& argument) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (status == SQLITE_OK && sqlite3_bind_parameter_count(prepared) != 0)
    status = sqlite3_bind_text(prepared, 1, argument.c_str(), -1, nullptr);
  if (status == SQLITE_OK) {
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) visit(prepared);
  }
  if (status != SQLITE_DONE) fail(fmt::format("SQLite cannot read it: {}", sqlite3_errmsg(connection_.get())));
}

void Database::fail(const std::string& cause) const { throw FileError(path_ + ": " + cause); }

std::string describe_key(const Database::Tag& tag, std::uint64_t key) {
  const std::uint32_t high = key >> 32U;
  const auto low = static_cast<std::uint32_t>(key);
  if (tag.time_type == "Run") return fmt::format("run {}", key);
  if (tag.time_type == "Lumi") return fmt::format("run {} lumi {}", high, low);
  if (tag.time_type != "Time") return fmt::format("{} {}", tag.time_type, key);
  const std::time_t seconds = high;
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", ::gmtime_r(&seconds, &parts))};
}

}  // namespace stripunpack::dumps
