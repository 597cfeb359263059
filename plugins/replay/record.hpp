#pragma once

#include <memory>
#include <string>

#include "dataformats/raw_event.hpp"
#include "engine/component.hpp"
#include "io/raw/event_writer.hpp"
#include "plugins/replay/all_feds.hpp"

namespace stripunpack {

/// The writer of raw events.
class Record final : public Module {
 public:
  void declare(Parameters& parameters) override;
  void start(Job& job) override;
  void write(Batch& batch) override;
  void finish(Report& report) override;

 private:
  std::vector<FedData> feds_of(Batch& batch, std::uint32_t event) const;

  std::string input_ = "source";
  std::string path_;
  bool force_ = false;
  bool strips_only_ = false;

  Token<RawEvent> raw_;
  std::optional<Token<AllFeds>> all_feds_;
  std::unique_ptr<EventWriter> writer_;  ///< null once it has failed
  std::uint64_t events_ = 0;
};

}  // namespace stripunpack
