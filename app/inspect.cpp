#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <thread>

#include "app/commands.hpp"
#include "app/input_flags.hpp"
#include "app/inspect_listing.hpp"
#include "io/raw/event_input.hpp"
#include "support/log.hpp"

namespace stripunpack {
namespace {

class InspectCommand final : public Command {
 public:
  void declare(CommandLine& line, Registry& /*registry*/) override {
    constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
    line.argument("FILE", path_, "a file of raw events");
    Parameters own;
    own.flag("json", as_json_, "list every event and its FEDs as JSON");
    own.integer("event", event_, 0, any, "show only this event, counted from 0 after --skip, with each of its FEDs");
    own.integer("fed", fed_, 0, any, "decode this FED's headers, by default in the first event");
    own.integer("skip", skip_, 0, any, "events to pass over first");
    own.integer("events", most_, 0, any, "stop after this many events");
    line.assign(own);
    input_.declare(line);
  }

  ExitStatus run(Registry& /*registry*/) override {
    if (event_) skip_ += *event_;
    if (event_ || (fed_ && !most_)) most_ = 1;
    EventInput input(options());
    std::unique_ptr<Listing> listing;
    const auto list = [&]() -> Listing& {
      if (!listing) listing = as_json_ ? make_json_listing() : make_text_listing(event_.has_value());
      return *listing;
    };
    try {
      read(input, list);
    } catch (const FileError& error) {
      if (input.file() == nullptr) throw;
      log::error(error.what());
      if (error_.empty()) error_ = error.what();
    }
    if (event_ && !listing && error_.empty())
      throw ConfigError(fmt::format("{} has no event {}; they count from 0", path_, *event_));
    if (damaged_ > 1) log::error(fmt::format("{} events are damaged in all", damaged_));
    list().finish(path_, input.file() == nullptr ? "not read" : input.file()->describe(), error_);
    return error_.empty() ? ExitStatus::done : ExitStatus::file;
  }

 private:
  InputOptions options() const {
    InputOptions options{.files = {path_}, .reading = {.threads = std::thread::hardware_concurrency()}};
    Section source{.name = "inspect"};
    input_.apply(source);
    Parameters parameters;
    options.declare(parameters);
    parameters.apply(source);
    return options;
  }

  void read(EventInput& input, const std::function<Listing&()>& list) {
    std::vector<std::uint8_t> room;
    for (std::uint64_t found = 0; !most_ || found < skip_ + *most_; ++found) {
      const std::optional<StoredEvent> event = input.next();
      if (!event) return;
      if (found < skip_) continue;
      room.resize(std::max(room.size(), event->bytes));
      EventId id;
      const EventData data = event->recover(room, id);
      if (!data.damage.empty() && damaged_++ == 0) log::error(error_ = data.damage);
      if (data.is_lost) continue;
      const auto fed = fed_ ? std::ranges::find(data.feds, *fed_, &FedData::id) : data.feds.end();
      if (fed_ && fed == data.feds.end() && most_ == 1U)
        throw ConfigError(fmt::format("{}: event {} has no FED {}", path_, id.index, *fed_));
      list().add(id, data.feds, fed == data.feds.end() ? nullptr : &*fed);
    }
  }

  std::string path_;
  bool as_json_ = false;
  std::optional<std::uint64_t> event_;
  std::optional<std::int64_t> fed_;
  std::uint64_t skip_ = 0;
  std::optional<std::uint64_t> most_;
  InputFlags input_;

  std::string error_;
  std::uint64_t damaged_ = 0;
};

}  // namespace

std::unique_ptr<Command> make_inspect_command() { return std::make_unique<InspectCommand>(); }

}  // namespace stripunpack
