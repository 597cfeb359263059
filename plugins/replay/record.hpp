#pragma once

#include <memory>
#include <string>

#include "dataformats/raw_event.hpp"
#include "pipeline/component.hpp"
#include "plugins/replay/event_writer.hpp"

namespace stripunpack {

/// The writer of raw events.
class Record final : public Writer {
 public:
  void declare(Parameters& parameters) override;
  void start(Job& job) override;
  void write(Batch& batch) override;
  void finish(Report& report) override;

 private:
  std::string input_ = "source";
  std::string path_;
  bool force_ = false;

  Token<RawEvent> raw_;
  std::unique_ptr<EventWriter> writer_;
};

}  // namespace stripunpack
