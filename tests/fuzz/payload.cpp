// The reader of a conditions database's payloads. The input's first byte chooses the record, and the rest is the
// payload.

#include "io/import/payloads.hpp"
#include "tests/fuzz/targets.hpp"

namespace stripunpack::fuzz {

std::size_t read_payload(Input input) {
  const dumps::Record& record = dumps::records[input.byte() % dumps::records.size()];
  dumps::Findings findings;
  try {
    dumps::read_payload(record, input.rest(), "payload", findings);
  } catch (const dumps::WrongValue&) {
    return 0;
  }
  return findings.connections.size() + findings.modules.size() + findings.feds_in_run.size();
}

}  // namespace stripunpack::fuzz
