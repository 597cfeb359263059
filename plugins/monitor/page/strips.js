// Hot and dead strips, and the digis on each strip of their channels.
"use strict";

const stripOwner = (strip) => (strip.detid === 0 ? `FED ${strip.fed} channel ${strip.channel}` : `module ${strip.detid}`);
const tellStrip = (strip) => `: ${strip.state}, with ${counted(strip.digis, "digi")} (median ${whole(strip.expected_digis)}).`;

/** The first strip of each module or channel, so that one noisy module does not fill a list. Other rows all stay. */
const oneStripEach = (rows) => [...grouped(rows, (row) => (row.strip === null ? row : stripOwner(row))).values()].map(([first]) => first);

/** A click draws the strip's channel. */
function stripLink(strip, model, choice) {
  const text = `Strip ${strip.strip} of ${stripOwner(strip)}`;
  const hasFindings = model.strips.some((other) => other.fed === strip.fed && other.channel === strip.channel);
  if (!hasFindings) return choice.link(model.channelOf(strip).modules[0] ?? model.fedOf(strip), text);
  return element("a", { href: "#strips", onclick: () => drawStrips(strip, model) }, text);
}

function drawStrips(strip, model) {
  const isOwn = (row) => row.fed === strip.fed && row.channel === strip.channel && row.detid === strip.detid;
  const counts = rowsOf(model.result.strips).find(isOwn);
  const place = document.getElementById("strip-chart");
  if (!counts) {
    place.replaceChildren(note("The page has no room for this channel's strips. The saved result has them."));
    return;
  }
  const from = counts.pair * STRIPS_PER_CHANNEL;
  const values = [...Array(from).fill(NaN), ...counts.digis.map((digis) => (100 * digis) / counts.events)];
  const found = model.strips.filter(isOwn);
  const band = (state, colour) => ({
    name: `${state} strip`,
    colour,
    ranges: found.filter((one) => one.state === state).map((one) => (
      { from: one.strip, to: one.strip + 1, label: found.length <= MOST_RINGS ? one.strip : "" })),
  });
  place.replaceChildren(new BinChart({
    caption: `FED ${strip.fed} channel ${strip.channel}${strip.detid === 0 ? "" : `, on module ${strip.detid}`}`,
    from,
    to: from + STRIPS_PER_CHANNEL,
    xStep: 32,
    xTitle: "strip",
    yTitle: "events with a digi (%)",
    series: [{ name: "occupancy", values, colour: "#0072b2", isBars: true }],
    bands: [band("hot", "#f6b98a"), band("dead", "#b9bfc9")],
    tell: (bin) => factList(`Strip ${bin}`, [["Digis", whole(counts.digis[bin - from])], ["Occupancy", percent(values[bin] / 100)]]),
  }).figure());
}

function showStrips(section, model) {
  section.append(note("Click a strip in the verdict or in the tables to draw its channel."), element("div", { id: "strip-chart" }));
  drawStrips(model.strips.find((strip) => strip.state === "hot") ?? model.strips[0], model);
}

function stripTable(model, choice) {
  return {
    id: "strip-table",
    heading: "Hot and dead strips",
    rows: model.strips,
    sortedBy: "Digis",
    itemOf: (strip) => model.channelOf(strip),
    columns: [
      { name: "Strip", valueOf: (strip) => strip.detid * 1000 + strip.strip, show: (strip) => stripLink(strip, model, choice) },
      numberColumn("FED", (strip) => strip.fed),
      numberColumn("Channel", (strip) => strip.channel),
      { name: "Verdict", valueOf: (strip) => strip.state },
      numberColumn("Digis", (strip) => strip.digis),
      numberColumn("Median of its APV", (strip) => strip.expected_digis),
    ],
  };
}
