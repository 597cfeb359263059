#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "app/commands.hpp"
#include "app/inspect_listing.hpp"
#include "app/job_flags.hpp"
#include "io/raw/event_input.hpp"
#include "plugins/unpack/parameters.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

/// Which events are listed, and which FED of each is decoded.
struct Wanted {
  std::optional<std::uint64_t> event;
  std::optional<std::int64_t> fed;
  std::uint64_t skip = 0;
  std::optional<std::uint64_t> most;
};

/// Returns the first damage, or an empty text.
std::string list_events(const std::string& path, EventInput& input, const Wanted& wanted,
                        const std::function<Listing&()>& list) {
  std::string error;
  std::uint64_t damaged = 0;
  std::vector<std::uint8_t> room;
  try {
    for (std::uint64_t found = 0; !wanted.most || found < wanted.skip + *wanted.most; ++found) {
      const std::optional<StoredEvent> event = input.next();
      if (!event) break;
      if (found < wanted.skip) continue;
      room.resize(std::max(room.size(), event->bytes));
      EventId id;
      const EventData data = event->recover(room, id);
      if (!data.damage.empty() && damaged++ == 0) log::error(error = data.damage);
      if (data.is_lost) continue;
      const auto fed = wanted.fed ? std::ranges::find(data.feds, *wanted.fed, &FedData::id) : data.feds.end();
      if (wanted.fed && fed == data.feds.end() && wanted.most == 1U)
        throw ConfigError(fmt::format("{}: event {} has no FED {}", path, name_of(id), *wanted.fed));
      list().add(id, data.feds, fed == data.feds.end() ? nullptr : &*fed);
    }
  } catch (const FileError& failure) {
    if (input.file() == nullptr) throw;
    log::error(failure.what());
    if (error.empty()) error = failure.what();
  }
  if (damaged > 1) log::error(fmt::format("{} events are damaged in all", damaged));
  return error;
}

}  // namespace

ExitStatus inspect_command(CommandLine& line, Registry& /*registry*/) {
  std::string path;
  bool as_json = false;
  Wanted wanted;
  Section source{.name = "inspect"};
  constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
  line.argument("FILE", path, "a file of raw events");
  Parameters own;
  own.flag("json", as_json, "list every event and its FEDs as JSON");
  own.integer("event", wanted.event, 0, any,
              "show only this event, counted from 0 after --skip, with each of its FEDs");
  own.integer("fed", wanted.fed, 0, any,
              "decode this FED's headers and show where it goes wrong, by default in the first event");
  own.integer("skip", wanted.skip, 0, any, "events to pass over first");
  own.integer("events", wanted.most, 0, any, "stop after this many events");
  line.assign(own);
  declare_input(line, source);
  UnpackConfig checks;
  Parameters of_checks;
  declare_unpacking(of_checks, checks);
  Section given_checks{.name = "inspect"};
  line.collect(of_checks.all(), given_checks, "Checks of --fed", {"medians"});
  line.parse();
  of_checks.apply(given_checks);

  if (wanted.event) wanted.skip += *wanted.event;
  if (wanted.event || (wanted.fed && !wanted.most && source.find("select") == nullptr)) wanted.most = 1;
  InputOptions options{.files = {path}, .reading = {.threads = std::thread::hardware_concurrency()}};
  Parameters(&options).apply(source);
  EventInput input(options);
  std::unique_ptr<Listing> listing;
  const auto list = [&]() -> Listing& {
    if (!listing) listing = as_json ? make_json_listing(checks) : make_text_listing(wanted.event.has_value(), checks);
    return *listing;
  };
  const std::string error = list_events(path, input, wanted, list);
  if (wanted.event && !listing && error.empty())
    throw ConfigError(fmt::format("{} has no event {}; they count from 0", path, *wanted.event));
  list().finish(path, input.file() == nullptr ? "not read" : input.file()->describe(), error);
  return error.empty() ? ExitStatus::done : ExitStatus::file;
}

}  // namespace stripunpack
