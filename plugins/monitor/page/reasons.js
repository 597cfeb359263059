// What each reason means, and sentences that describe faults.
"use strict";

const MEANINGS = new Map(Object.entries({
  fed_missing: "the FED is cabled, but not in the event",
  empty: "the buffer has no bytes",
  size_not_multiple_of_8: "the buffer is not made of whole words",
  too_short: "the buffer is shorter than its frame",
  bad_format: "the format byte is not known",
  bad_header_type: "the type of the front-end header is not known",
  spy_mode: "the FED sends spy data",
  shorter_than_headers: "the buffer ends within its headers",
  payload_over_64k: "the payload is longer than 65,535 bytes",
  channel_begins_past_end: "a channel begins beyond the payload",
  channel_too_short: "a channel is shorter than its header",
  channel_ends_past_end: "a channel ends beyond the payload",
  bad_readout_mode: "the readout mode is invalid",
  fe_overflow: "a front-end unit has overflowed",
  slink_error: "the link reports a transmission error",
  bad_source_id: "the header names no strip FED",
  wrong_fed_flag: "the receiver expected another FED",
  bad_marker: "the begin or end marker is wrong",
  bad_length: "the trailer gives another length than the buffer has",
  slink_crc_flag: "the sender of the link saw a CRC error",
  bad_crc: "the CRC does not match the data",
  payload_length_mismatch: "the channels do not fill the payload",
  packet_code_mismatch: "a packet code does not suit the mode",
  fe_length_mismatch: "the length of a front-end unit is not that of its channels",
  fe_absent: "the channel's front-end unit sent no data",
  fe_disabled: "the channel's front-end unit is disabled",
  fe_address_error: "the unit's pipeline address is not the APV emulator's",
  apv_flag: "an APV is flagged as bad",
  unlocked: "the FED has not locked on to the fibre's signal",
  out_of_sync: "the channel is out of step with its unit",
  apv_error: "an APV has set its error bit",
  apv_address_error: "an APV has the wrong pipeline address",
  bad_channel_length: "the channel's length is impossible",
  unordered: "the strips are not in rising order",
  overrun: "a group of strips runs past the end of the channel",
  raw_sample_count: "a raw channel has neither 0 nor 256 values",
  zero_packet_code: "the packet code is 0; only a warning, and the data are kept",
  unknown_mode_as_scope: "an unknown mode is read as scope data; only a warning",
  other_trigger: "the trigger number differs from the rest of the event, so the data may be another event's; they are kept",
  other_crossing: "the bunch crossing differs from the rest of the event, so the data may be another event's; they are kept",
}));

const isMismatch = (fault) => ["other_trigger", "other_crossing"].includes(fault.reason);
const isDrop = (fault) => !["zero_packet_code", "unknown_mode_as_scope"].includes(fault.reason) && !isMismatch(fault);
const countOf = (faults) => sum(faults, (fault) => fault.count);

/** `[reason, count]`, the most frequent first. */
function countsByReason(faults) {
  const counts = [...grouped(faults, (fault) => fault.reason)].map(([reason, alike]) => [reason, countOf(alike)]);
  return worstFirst(counts, ([, count]) => count);
}

const tellCounts = (faults) => countsByReason(faults).map(([reason, count]) => `${whole(count)} ${reason}`).join(", ");

/** How often, and since when. */
function tellWhen(fault, model) {
  if (fault.count === model.events) return model.events === 1 ? "" : " in every event";
  if (fault.count === 1) return ` once, in event ${model.nameOf(fault.first)}`;
  const until = model.isLast(fault.last) ? "to the end" : `to ${model.nameOf(fault.last)}`;
  const often = `${counted(fault.count, "event")} (${percent(fault.count / model.events)})`;
  return ` in ${often}, from event ${model.nameOf(fault.first)} ${until}`;
}

const tellFault = (fault, model) => fault.reason + tellWhen(fault, model);
