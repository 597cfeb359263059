#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "app/commands.hpp"
#include "app/conditions_lookup.hpp"
#include "dataformats/channel_filter.hpp"
#include "dataformats/detid.hpp"
#include "io/conditions/provenance.hpp"
#include "io/conditions/read_conditions.hpp"
#include "io/import/database.hpp"
#include "io/import/import.hpp"
#include "support/output_file.hpp"

namespace stripunpack {
namespace {

std::string labelled(std::string_view what, std::string_view text) { return fmt::format("{:<13}{}\n", what, text); }

template <class T>
std::string spread_of(std::vector<T> values) {
  if (values.empty()) return "none";
  const auto middle = values.begin() + (std::ssize(values) / 2);
  std::ranges::nth_element(values, middle);
  const auto [least, most] = std::ranges::minmax(values);
  return fmt::format("{:g} to {:g}, median {:g}", static_cast<double>(least), static_cast<double>(most),
                     static_cast<double>(*middle));
}

std::string describe_cabling(const std::vector<Connection>& connections) {
  std::set<std::int64_t> feds;
  std::map<std::uint32_t, std::set<std::int64_t>> feds_of_module;
  for (const Connection& connection : connections) {
    feds.insert(connection.fed);
    feds_of_module[connection.detid].insert(connection.fed);
  }
  const auto in = [&](Subdetector part) {
    return std::ranges::count_if(feds_of_module, [&](const auto& module) { return is_in(part, module.first); });
  };
  const auto split = std::ranges::count_if(feds_of_module, [](const auto& module) { return module.second.size() > 1; });
  return labelled("channels", fmt::format("{} on {} FEDs", connections.size(), feds.size())) +
         labelled("modules", fmt::format("{}: TIB {}, TID {}, TOB {}, TEC {}; {} on more than one FED",
                                         feds_of_module.size(), in(Subdetector::tib), in(Subdetector::tid),
                                         in(Subdetector::tob), in(Subdetector::tec), split));
}

/// The tables must have passed `check_tables`.
std::string describe_conditions(const ConditionsTables& tables) {
  std::vector<float> gains = tables.gain;
  const std::size_t unusable = std::erase_if(gains, [](float gain) { return !is_usable_gain(gain); });
  std::vector<std::uint16_t> pedestals = tables.pedestals;
  std::erase(pedestals, ConditionsTables::no_pedestal);
  const auto bad = std::ranges::count_if(tables.bad, [](std::uint8_t flag) { return flag != 0; });

  return describe_cabling(tables.connections) +
         labelled("noise",
                  tables.noise.empty() ? "none, so these conditions serve for digis only" : spread_of(tables.noise)) +
         labelled("gain", tables.gain.empty() ? "none, so 1 is used"
                                              : fmt::format("{}; {} APVs unusable", spread_of(gains), unusable)) +
         labelled("bad strips", fmt::format("{} of {}", bad, tables.connections.size() * strips_per_channel)) +
         labelled("bad modules", std::to_string(tables.bad_modules.size())) +
         labelled("pedestals", pedestals.empty() ? "none, so virgin raw cannot be clustered"
                                                 : fmt::format("{}; for {} channels", spread_of(pedestals),
                                                               pedestals.size() / strips_per_channel));
}

std::string describe_runs(const Provenance& provenance) {
  return provenance.runs ? labelled("holds for", provenance.runs->describe()) : "";
}

}  // namespace

ExitStatus conditions_import_command(CommandLine& line, Registry& /*registry*/) {
  using dumps::Role;
  std::map<Role, std::vector<std::string>> files;
  std::vector<std::string> outputs;
  dumps::Choice choice;
  std::vector<std::string> tags;
  std::string time;
  bool force = false;
  line.arguments("FILE", files[Role::by_content], false,
                 "databases, trees, logs, dumps, cabling tables or conditions files");
  line.repeated("-o,--output", outputs, "the HDF5 file to write");
  line.repeated("--noise", files[Role::noise],
                "a log of SiStripNoisesReader, `fed channel n0,...,n255` or `detid strip noise`");
  line.repeated("--pedestals", files[Role::pedestals],
                "a log of SiStripPedestalsReader, `fed channel p0,...,p255` or `detid strip pedestal`");
  line.repeated("--g1", files[Role::g1], "the file of SiStripApvGainReader for G1, or tick marks: `detid apv height`");
  line.repeated("--g2", files[Role::g2], "the file of SiStripApvGainReader for G2, or `detid apv gain`");
  line.repeated("--bad", files[Role::bad],
                "bad strips as `detid strip flag`, counted from 1; or bad modules, as detids or the CSV of `report`");
  line.repeated("--tag", tags, "RECORD=TAG sets or replaces a tag of a database; RECORD= leaves the record out");
  constexpr std::uint32_t highest = std::numeric_limits<std::uint32_t>::max();
  Parameters own;
  own.integer("run", choice.run, 0, highest,
              "the run to take from a database, or from a quality report with several ranges");
  own.integer("lumi", choice.lumi, 1, highest, "the lumi section, for tags that change within the run");
  own.text("time", time, "a moment of the run, for the voltages, like 2024-06-01T12:00:00Z");
  own.text("global_tag", choice.global_tag, "the global tag, if a database has several");
  own.flag("snapshot", choice.obeys_snapshot, "leave out what was inserted after the global tag's snapshot time");
  own.choice("quality", choice.quality, {"offline", "hlt"}, "hlt leaves out SiStripBadStripRcd and RunInfoRcd");
  own.flag("force", force, "replace a file that exists");
  line.assign(own);
  line.parse();

  if (!time.empty()) choice.set_time(time);
  for (const std::string& tag : tags) choice.set_tag(tag);
  if (outputs.size() != 1) throw ConfigError("give the file to write once, as -o FILE.h5");
  std::vector<dumps::FileToImport> inputs;
  for (const auto& [role, paths] : files) {
    require_other_file(outputs[0], paths, "an input");
    for (const std::string& path : paths) inputs.push_back({path, role});
  }
  if (inputs.empty()) throw ConfigError("no file to import is given");
  PendingFile output(outputs[0], OutputFormat::hdf5, force);
  const dumps::MergedConditions merged = dumps::import_conditions(inputs, choice);
  write_hdf5_conditions(merged.tables, merged.provenance, output);
  print(merged.provenance.sources + merged.coverage + describe_runs(merged.provenance));
  return ExitStatus::done;
}

ExitStatus conditions_show_command(CommandLine& line, Registry& /*registry*/) {
  std::string path;
  line.argument("FILE", path, "HDF5, the toy layout (.bin), a cabling table or a conditions database");
  ChannelFilter::Lists lists;
  bool by_strip = false;
  line.repeated("--detid", lists.detids, "look up these modules");
  line.repeated("--fed", lists.feds, "look up these FEDs, such as 77 or 50-59,77");
  line.repeated("--channel", lists.channels, ChannelFilter::channel_help);
  Parameters own;
  own.flag("strips", by_strip, "a line for each strip, and not for each channel");
  line.assign(own);
  line.parse();

  const ChannelFilter filter(lists);
  const bool looks_up = by_strip || !lists.is_empty();
  if (is_database(path) && !looks_up) {
    print(dumps::Database(path).describe());
    return ExitStatus::done;
  }
  const ConditionsTables tables = read_conditions(path);
  check_tables(tables);
  if (looks_up) {
    std::vector<Connection> chosen = filter.choose(tables.connections);
    std::ranges::sort(chosen, {}, [&](const Connection& one) {
      return lists.detids.empty() ? std::pair(one.fed, one.channel) : std::pair(one.detid, one.pair);
    });
    (by_strip ? print_strips : print_channels)(tables, chosen);
    return ExitStatus::done;
  }
  const Provenance provenance = read_provenance(path);
  print(describe_conditions(tables) + describe_runs(provenance));
  if (!provenance.sources.empty()) print("made of\n" + provenance.sources);
  return ExitStatus::done;
}

}  // namespace stripunpack
