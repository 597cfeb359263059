// Draws the report of a calibration.
"use strict";

const NOT_CALIBRATED = { name: "too few events", colour: "#e8d9c5" };
const NOISE = { name: "Noise (ADC counts)", valueOf: (item) => item.noise, scale: linearScale(rough, false), gap: NOT_CALIBRATED };
const PEDESTAL = { ...NOISE, name: "Pedestal (ADC counts)", valueOf: (item) => item.pedestal };
const BAD_STRIPS = { ...NOISE, name: "Bad strips", valueOf: (item) => item.bad, scale: linearScale(rough) };

function histogram(caption, { width, counts }) {
  const parts = [...SUBDETECTORS, "other"].filter((name) => name in counts).map((name) => [name, counts[name]]);
  const filled = parts.flatMap(([, bins]) => bins.flatMap((count, bin) => (count > 0 ? bin : [])));
  const bins = parts[0][1].length;
  const styleOf = (name) => LINE_STYLES[SUBDETECTORS.indexOf(name)] ?? [COLOURS.faint, []];
  const rangeOf = (bin) => (bin === bins - 1 ? `${rough(bin * width)} or more` : `${rough(bin * width)} to ${rough((bin + 1) * width)}`);
  return new BinChart({
    caption,
    width: 580,
    from: Math.max(Math.min(...filled) - 2, 0),
    to: Math.min(Math.max(...filled) + 3, bins),
    binWidth: width,
    xTitle: `ADC counts${filled.includes(bins - 1) ? "; the last bin has all beyond it" : ""}`,
    yTitle: `strips per bin of ${rough(width)}`,
    series: parts.map(([name, values]) => ({ name, values, colour: styleOf(name)[0], dash: styleOf(name)[1] })),
    tell: (bin) => factList(rangeOf(bin), parts.map(([name, values]) => [name, whole(values[bin])])),
  }).figure();
}

function showSummary(section, { result, channels }) {
  const { counts, limits } = result;
  const left = channels.filter((channel) => Number.isNaN(channel.noise)).length;
  const kinds = Object.entries(counts).filter(([, count]) => count > 0).map(([kind, count]) => `${whole(count)} ${kind}`);
  const bad = sum(Object.values(counts), (count) => count);
  section.append(
    element("div", { className: left > 0 ? "headline alarm" : "headline" },
      element("strong", {}, `${counted(channels.length - left, "channel")} calibrated, with ${counted(bad, "bad strip")}`,
        bad > 0 ? `: ${kinds.join(", ")}.` : "."),
      left > 0 && element("p", {}, `Marked as bad, with data in fewer than ${whole(limits.min_events)} events: ${counted(left, "channel")}.`)),
    note(`A strip is quiet under ${rough(limits.low_noise)} times the median noise of its APV, and noisy over ${rough(limits.high_noise)} times. `,
      "A channel's pedestal and noise are the medians of its strips; those of a module or FED are the means of its channels."),
    element("div", { className: "halves" }, histogram("Noise", result.histograms.noise), histogram("Pedestals", result.histograms.pedestal)));
}

function showTables(section, model, choice) {
  const naming = (channelOf) => [
    { name: "Module", valueOf: (row) => channelOf(row).modules[0].detid, show: (row) => choice.link(channelOf(row).modules[0], channelOf(row).modules[0].detid) },
    { name: "FED", valueOf: (row) => channelOf(row).fed.id, show: (row) => choice.link(channelOf(row).fed, channelOf(row).fed.id) },
    numberColumn("Channel", (row) => channelOf(row).number),
  ];
  const values = [numberColumn("Pedestal", (row) => row.pedestal), numberColumn("Noise", (row) => row.noise, (noise) => noise.toFixed(2))];
  const strips = rowsOf(model.result.bad_strips);
  const unlisted = sum(Object.values(model.result.counts), (count) => count) - strips.length;
  const channelOf = (strip) => model.channels[strip.row];
  new Table(section, {
    id: "strip-table",
    heading: "Bad strips",
    extra: unlisted > 0 && note(`${whole(unlisted)} more are only in the conditions file.`),
    rows: strips,
    sortedBy: "Noise",
    itemOf: channelOf,
    columns: [...naming(channelOf), numberColumn("Strip in the module", (row) => row.strip), { name: "Verdict", valueOf: (row) => row.flaw }, ...values],
  }, choice);
  new Table(section, {
    id: "channel-table",
    heading: "Channels",
    rows: model.channels,
    sortedBy: "Noise",
    itemOf: (channel) => channel,
    columns: [...naming((channel) => channel), numberColumn("Events", (row) => row.events), ...values, numberColumn("Bad strips", (row) => row.bad)],
  }, choice);
}

startPage(async () => {
  const model = new Calibration(JSON.parse(await unpack("packed-result")));
  const choice = new Choice(model);
  const [scope, summary, tracker, feds, tables] = ["scope", "summary", "tracker", "feds", "tables"].map((id) => document.getElementById(id));
  setTitle(`Pedestals and noise: ${model.result.title}`);
  scope.textContent = model.result.scope;
  showSummary(summary, model);
  tracker.append(trackerMapNote(model));
  maps.tracker = new CellMap(tracker, { ...trackerLayout(model), quantities: [NOISE, PEDESTAL, BAD_STRIPS] }, model, choice);
  feds.append(note(FED_MAP_NOTE));
  maps.feds = new CellMap(feds, { ...fedLayout(model, "not cabled"), quantities: [PEDESTAL, NOISE, BAD_STRIPS] }, model, choice);
  showTables(tables, model, choice);
});
