// Turns the tables of a result into FED, channel and module objects that refer to each other.
"use strict";

/** What one or more channels have counted. `slots`, `lost` and `live` count each channel in each event. */
class Tally {
  slots = 0;
  lost = 0;
  live = 0;
  digis = 0;
  shots = 0;
  restored = 0;
  medians = 0;
  medianSum = 0;
  /** The same channel or module in the reference. */
  before = null;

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
  get digiRatio() { return this.digis / this.slots / (this.before?.digis / this.before?.slots); }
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
  /** Such as "newly dead", if it has changed since the reference. */
  change = "";

  constructor(detid, site) {
    super();
    Object.assign(this, { detid, site });
  }
  get position() { return this.site?.position ?? "no known place"; }
  get failingChannels() { return this.links.map((link) => link.channel).filter((channel) => channel.isFailing); }
  get relativeOccupancy() { return this.expected > 0 ? this.digis / this.expected : NaN; }
  get isFlagged() { return ["dead", "hot", "silent"].includes(this.state); }
}

class Model {
  feds = new Map();
  modules = new Map();
  total = new Tally();
  reference = null;

  constructor(result) {
    this.result = result;
    this.events = result.events;
    this.sites = result.cabled ? trackerSites() : new Map();
    this.trend = rowsOf(result.trend);
    this.lumis = rowsOf(result.lumis);
    this.strips = rowsOf(result.verdict.strips);
    this.histograms = rowsOf(result.histograms);
    for (const row of rowsOf(result.feds)) this.fedOf(row).sizes = row;
    for (const row of rowsOf(result.channels)) this.addChannel(row);
    for (const row of rowsOf(result.restored)) {
      for (const tally of [this.channelOf(row), this.fedOf(row), this.moduleOf(row), this.total]) tally.restored += row.apvs;
    }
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

  compareWith(reference) {
    this.reference = reference;
    this.changes = rowsOf(this.result.changes.problems);
    for (const [detid, module] of this.modules) module.before = reference.modules.get(detid);
    for (const [id, fed] of this.feds) {
      fed.before = reference.feds.get(id);
      for (const [number, channel] of fed.channels) channel.before = fed.before?.channels.get(number);
    }
    for (const row of this.changes.filter(({ problem }) => problem.endsWith("module"))) {
      const module = this.moduleOf(row);
      if (row.change === "new") module.change = `newly ${module.state}`;
      if (row.change === "recovered") module.change = "recovered";
    }
  }

  detailsOf(item) { return detailsOf(item, this); }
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
  /** As `--select` takes it. Faults know no lumi section, so that is looked up, and is `*` if it is not certain. */
  nameOf({ run, event }) {
    const holding = this.lumis.filter((row) => row.run === run && row.first_event <= event && event <= row.last_event);
    if (run === 0 && holding.length === 0) return `${event}`;
    const isCertain = holding.length === 1 && sum(this.lumis, (row) => row.events) === this.events;
    return `${run}:${isCertain ? holding[0].lumi : "*"}:${event}`;
  }
  isLast({ run, event }) { return run === this.result.last?.run && event === this.result.last?.event; }
}
