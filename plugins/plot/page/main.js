// Draws the strips of one module, an event at a time.
"use strict";

const STRIPS_AROUND_A_CLUSTER = 12;
/** In ADC counts above the baseline. One large value would otherwise squeeze the thresholds together. */
const HEIGHTS = [["up to 255", 255], ["up to 50", 50], ["all", Infinity]];

function tellStrip(strips, strip) {
  const channel = strips.channelOf(strip);
  const cluster = strips.clusters.find(({ from, to }) => from <= strip && strip < to);
  const shown = (values) => Number.isFinite(values[strip]) && `${Math.round(100 * values[strip]) / 100}`;
  return factList(`Strip ${strip}${strips.isBad(strip) ? ", bad" : ""}`, [
    ["Read by", channel ? `FED ${channel.fed} channel ${channel.channel}` : "not cabled"],
    ["ADC value as sent", shown(strips.sent)],
    ["Pedestal", shown(strips.pedestal)],
    ["Common mode", shown(strips.commonMode)],
    ["Digi", shown(strips.digi)],
    ["Noise", shown(strips.noise)],
    ["Cluster", cluster && `${cluster.label}, with the amplitude ${cluster.amplitudes[strip - cluster.from]}`],
  ]);
}

function charts(strips, result, { from, to }, ceiling) {
  const band = (name, colour, holds) => ({ name, colour, ranges: runsOf(strips.count, holds) });
  const flaws = [
    band("bad strip", "#b4bac3", (strip) => strips.isBad(strip)),
    band("no data: dropped", "#f9dcdc", (strip) => strips.channelOf(strip)?.is_dropped),
    band("not cabled", "#f0f1f3", (strip) => !strips.channelOf(strip)),
  ];
  const xStep = to - from > STRIPS_PER_CHANNEL ? STRIPS_PER_APV : (to - from >= STRIPS_PER_APV ? 16 : 4);
  const common = { from, to, xStep, xTitle: "strip", yTitle: "ADC counts", tell: (strip) => tellStrip(strips, strip) };
  const threshold = (kind, colour) => {
    const factor = result[`${kind}_threshold`];
    return { name: `${kind} threshold, ${rough(factor)} × noise`, values: strips.threshold(factor), colour, thickness: 1.1 };
  };
  const baselines = strips.baseline.slice(from, to).filter(Number.isFinite);
  const hasSent = strips.sent.some(Number.isFinite);
  return [
    new BinChart({
      ...common,
      caption: "Digis and clusters",
      height: 360,
      ceiling,
      bands: [{ name: "cluster", colour: "#fbe49a", ranges: strips.clusters }, ...flaws],
      series: [
        { name: "value less pedestal and common mode", values: strips.signal, colour: "#8f99a8", thickness: 0.8 },
        { name: "digi", values: strips.digi, colour: "#0b4f8a", isBars: true },
        threshold("channel", "#009e73"),
        threshold("seed", "#d55e00"),
      ],
    }),
    new BinChart({
      ...common,
      caption: hasSent ? "Values as the FED sent them" : "What the FED has taken off",
      height: 280,
      startsAtZero: false,
      ceiling: baselines.length > 0 ? Math.max(...baselines) + ceiling : Infinity,
      bands: flaws,
      series: [
        { name: "pedestal", values: strips.pedestal, colour: "#9aa4b2", thickness: 1 },
        { name: "pedestal and common mode", values: strips.baseline, colour: "#e69f00", thickness: 1 },
        { name: "common mode", values: strips.commonMode.map((value, i) => (Number.isFinite(strips.baseline[i]) ? NaN : value)), colour: "#b34f00", thickness: 2.5 },
        { name: "ADC value", values: strips.sent, colour: "#0b4f8a", thickness: 1 },
      ],
    }),
  ].filter((chart, i) => i === 0 || chart.series.length > 0).map((chart) => chart.figure());
}

function showTables(section, strips, zoom) {
  const span = (from, to) => (to - from === 1 ? `${from}` : `${from}–${to - 1}`);
  const closeUp = (cluster) => element("a", { href: "#", title: "zoom in", onclick: () => zoom(cluster) }, span(cluster.from, cluster.to));
  const readoutOf = (channel) => (channel.is_virgin ? "virgin raw" : (channel.is_processed ? "processed raw" : "zero-suppressed"));
  const ofApvs = (name, valueOf) => ({ name, valueOf: (channel) => [0, 1].map((apv) => rough(valueOf(channel, apv))).join(" and ") });
  const tables = [strips.channels[0].noise && {
    id: "cluster-table",
    heading: "Clusters",
    rows: strips.clusters,
    columns: [
      { name: "Cluster", valueOf: (cluster) => cluster.label },
      { name: "Strips", valueOf: (cluster) => cluster.from, show: closeUp },
      numberColumn("Charge", (cluster) => cluster.charge),
      numberColumn("Barycenter", (cluster) => cluster.barycenter ?? NaN, (strip) => strip.toFixed(2)),
      numberColumn("Signal over noise", (cluster) => cluster.over_noise ?? NaN, rough),
      { name: "Amplitudes, after the gain", valueOf: (cluster) => cluster.amplitudes.join(", ") },
    ],
  }, {
    id: "channel-table",
    heading: "Channels",
    rows: strips.channels,
    columns: [
      { name: "Strips", valueOf: (channel) => channel.from, show: (channel) => span(channel.from, channel.from + STRIPS_PER_CHANNEL) },
      numberColumn("FED", (channel) => channel.fed),
      numberColumn("Channel", (channel) => channel.channel),
      { name: "Data", valueOf: (channel) => (channel.is_dropped ? "dropped" : (channel.digis.length > 0 ? readoutOf(channel) : "no digis")) },
      { name: "Status", valueOf: (channel) => channel.status },
      ofApvs("Common mode of the APVs", (channel, apv) => strips.commonMode[channel.from + apv * STRIPS_PER_APV]),
      ofApvs("Their gains", (channel, apv) => 1 / channel.weights?.[apv]),
    ],
  }];
  for (const table of tables.filter(Boolean)) new Table(section, { ...table, sortedBy: table.columns[0].name, direction: 1, shown: Infinity }, null);
}

class ModulePage {
  range = null;
  ceiling = HEIGHTS[0][1];

  constructor(result) {
    this.result = result;
    const { events } = result;
    const digisOf = (event) => sum(event.channels, (channel) => channel.digis.length);
    const names = events.map((event) => (
      `${event.name} (${event.clusters ? counted(event.clusters.length, "cluster") : counted(digisOf(event), "digi")})`));
    this.index = Math.max(events.findIndex((event) => (event.clusters?.length ?? digisOf(event)) > 0), 0);
    this.events = chooser("Event", names, (index) => this.showEvent(index));
    this.steps = [["Previous", -1], ["Next", 1]].map(([name, step]) => element("button", { onclick: () => this.showEvent(this.index + step) }, name));
    const apvs = Array.from({ length: this.strips().count / STRIPS_PER_APV }, (_, apv) => ({ from: apv * STRIPS_PER_APV, to: (apv + 1) * STRIPS_PER_APV }));
    this.ranges = chooser("Strips", ["all", ...apvs.map(({ from, to }, apv) => `APV ${apv}: ${from}–${to - 1}`), "around a cluster"], (index) => {
      this.range = apvs[index - 1] ?? null;
      this.showEvent(this.index);
    });
    this.ranges.querySelector("option:last-child").disabled = true;
    const heights = chooser("Height", HEIGHTS.map(([name]) => name), (index) => {
      this.ceiling = HEIGHTS[index][1];
      this.showEvent(this.index);
    });
    document.getElementById("controls").append(this.events, ...this.steps, this.ranges, heights);
    this.showEvent(this.index);
  }

  strips() {
    const event = this.result.events[this.index];
    return new Strips(event, this.result.calibrations[event.conditions]);
  }

  showEvent(index) {
    this.events.control.selectedIndex = this.index = index;
    [this.steps[0].disabled, this.steps[1].disabled] = [index === 0, index === this.result.events.length - 1];
    const strips = this.strips();
    const section = document.getElementById("event");
    const range = this.range && this.range.to <= strips.count ? this.range : { from: 0, to: strips.count };
    section.replaceChildren(element("div", {},
      !strips.channels[0].noise && notice("The conditions are only a cabling. With noise, thresholds, bad strips and clusters would be drawn too."),
      charts(strips, this.result, range, this.ceiling)));
    showTables(section, strips, ({ from, to }) => {
      this.range = { from: Math.max(from - STRIPS_AROUND_A_CLUSTER, 0), to: Math.min(to + STRIPS_AROUND_A_CLUSTER, strips.count) };
      this.ranges.control.selectedIndex = this.ranges.control.length - 1;
      this.showEvent(index);
    });
  }
}

startPage(async () => {
  const result = JSON.parse(await unpack("packed-result"));
  setTitle(`Module ${result.detid}`);
  const position = trackerSites().get(result.detid)?.position ?? "No known place";
  document.getElementById("scope").textContent =
    `${position}. ${counted(result.events.length, "event")}. Conditions: ${Object.keys(result.calibrations).join(", ")}. Point at a strip for its values.`;
  new ModulePage(result);
});
