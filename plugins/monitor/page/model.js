// Turns the tables of a result into FED, channel and module objects that refer to each other.
"use strict";

const FIRST_FED = 50;
const FED_COUNT = 440;
const CHANNELS_PER_FED = 96;
const STRIPS_PER_CHANNEL = 256;

function rowsOf({ columns, rows }) {
  return rows.map((row) => {
    const named = {};
    columns.forEach((column, i) => (named[column] = row[i]));
    return named;
  });
}

/** What one or more channels have counted. `slots`, `lost` and `live` count each channel in each event. */
class Tally {
  slots = 0;
  lost = 0;
  live = 0;
  digis = 0;
  shots = 0;
  medians = 0;
  medianSum = 0;

  /** Adds a row of the table of channels, leaving out the `absent` events, in which its FED was not expected. */
  add(row, absent) {
    this.slots += row.events - absent;
    this.lost += row.missed - absent;
    this.live += row.events - row.missed - row.unsuppressed;
    this.digis += row.digis;
    this.shots += row.shots;
    this.medians += row.medians;
    this.medianSum += row.median_sum;
  }

  // These are NaN where nothing was counted.
  get lostShare() { return this.lost / this.slots; }
  get occupancy() { return this.digis / this.live / STRIPS_PER_CHANNEL; }
  get meanMedian() { return this.medianSum / this.medians; }
}

/** A FED or a channel, with its own faults. */
class Readout extends Tally {
  faults = [];
  isFailing = false;

  get drops() { return sum(this.faults, (fault) => (isDrop(fault) ? fault.count : 0)); }
}

class Fed extends Readout {
  channels = new Map();
  channelFaults = [];
  sizes = { events: 0, bytes: 0, largest: 0 };

  constructor(id) {
    super();
    this.id = id;
  }
  get modules() { return [...new Set([...this.channels.values()].flatMap((channel) => channel.modules))]; }
  get failingChannels() { return [...this.channels.values()].filter((channel) => channel.isFailing); }
}

class Channel extends Readout {
  modules = [];

  constructor(fed, number) {
    super();
    Object.assign(this, { fed, number });
  }
  get name() { return `FED ${this.fed.id} channel ${this.number}`; }
}

class Module extends Tally {
  links = []; // {pair, channel}
  clusters = 0;
  /** From the verdict. A module that delivered no zero-suppressed data has neither. */
  expected = NaN;
  state = "";

  constructor(detid, site) {
    super();
    Object.assign(this, { detid, site });
  }
  get position() { return this.site?.position ?? "no known place"; }
  get failingChannels() { return this.links.map((link) => link.channel).filter((channel) => channel.isFailing); }
  get relativeOccupancy() { return this.expected > 0 ? this.digis / this.expected : NaN; }
  get isFlagged() { return ["dead", "hot", "silent"].includes(this.state); }
}

function obtain(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

class Model {
  feds = new Map();
  modules = new Map();
  total = new Tally();

  constructor(result) {
    this.result = result;
    this.events = result.events;
    this.sites = result.cabled ? trackerSites() : new Map();
    this.trend = rowsOf(result.trend);
    this.histograms = rowsOf(result.histograms);
    for (const row of rowsOf(result.feds)) this.fedOf(row).sizes = row;
    for (const row of rowsOf(result.channels)) this.addChannel(row);
    for (const row of rowsOf(result.clusters)) this.moduleOf(row).clusters = row.clusters;
    for (const module of this.modules.values()) module.links.sort((a, b) => a.pair - b.pair);

    const dated = (row) => Object.assign(row, {
      first: { run: row.first_run, event: row.first_event },
      last: { run: row.last_run, event: row.last_event },
    });
    this.fedFaults = rowsOf(result.fed_faults).map(dated);
    this.channelFaults = rowsOf(result.channel_faults).map(dated);
    for (const fault of this.fedFaults) this.fedOf(fault).faults.push(fault);
    for (const fault of this.channelFaults) {
      this.fedOf(fault).channelFaults.push(fault);
      this.channelOf(fault).faults.push(fault);
    }
    this.addVerdict(result.verdict);
  }

  addVerdict(verdict) {
    for (const fed of verdict.failing_feds) this.fedOf({ fed }).isFailing = true;
    for (const [fed, channel] of verdict.failing_channels) this.channelOf({ fed, channel }).isFailing = true;
    for (const row of rowsOf(verdict.modules)) Object.assign(this.moduleOf(row), { state: row.state, expected: row.expected_digis });
  }

  fedOf({ fed }) { return obtain(this.feds, fed, () => new Fed(fed)); }
  moduleOf({ detid }) { return obtain(this.modules, detid, () => new Module(detid, this.sites.get(detid))); }
  channelOf(row) {
    const fed = this.fedOf(row);
    return obtain(fed.channels, row.channel, () => new Channel(fed, row.channel));
  }

  addChannel(row) {
    // Without cabling, nobody knows that a FED should have been in an event.
    const absent = this.result.cabled ? 0 : row.events - (this.feds.get(row.fed)?.sizes.events ?? 0);
    if (absent === row.events) return;
    const channel = this.channelOf(row);
    for (const tally of [channel, channel.fed, this.total]) tally.add(row, absent);
    if (!this.result.cabled) return;
    const module = this.moduleOf(row);
    module.add(row, absent);
    module.links.push({ pair: row.pair, channel });
    channel.modules.push(module);
  }

  get hasOneRun() { return this.result.first?.run === this.result.last?.run; }
  nameOf({ run, event }) { return this.hasOneRun ? `${event}` : `${run}:${event}`; }
  isLast({ run, event }) { return run === this.result.last?.run && event === this.result.last?.event; }
}
