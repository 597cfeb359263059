// What the maps can show, and in which colours. Scales differ in lightness, or as blue does from orange, so they read
// the same to the colour-blind.
"use strict";

const COLOURS = { ink: "#1c2430", faint: "#525c6b", absent: "#fafafa", sound: "#c9d6e2" };
const NO_DATA = { name: "no data", colour: "#f08a24" };
const BLUES = ["#d3eacb", "#97d2bf", "#52b0c4", "#2478b4", "#22408f", "#0b1a4d"];
const BLUE_TO_BROWN = ["#0b3d78", "#5e9bcb", "#dcdcdc", "#d9a441", "#6b3a05"];
const LOSS_CLASSES = [
  { name: "none", holds: (share) => share === 0, colour: COLOURS.sound },
  { name: "under 0.1%", holds: (share) => share < 0.001, colour: "#f3ebc6" },
  { name: "0.1 to 1%", holds: (share) => share < 0.01, colour: "#f5c242" },
  { name: "1 to 10%", holds: (share) => share < 0.1, colour: "#ee8a1d" },
  { name: "10% or more", holds: (share) => share < 1, colour: "#c23d0a" },
  { name: "all", holds: () => true, colour: "#4a0d05" },
];

const STATE_CLASSES = [
  { state: "unknown", name: "too few digis to tell", colour: "#e4e0d5" },
  { state: "normal", name: "normal", colour: "#9fbdd8" },
  { state: "dead", name: "dead", colour: "#0b1a4d" },
  { state: "hot", name: "hot", colour: "#8f0a10" },
  { state: "silent", name: "silent with the whole tracker", colour: "#5d6470" },
];

const swatch = (colour, name) => (
  element("span", {}, element("span", { className: "swatch", style: `background: ${colour}` }), name));

// A scale is made from the values on a map, and has `colourOf(value)` and a `legend`.

function lossScale() {
  return {
    colourOf: (share) => LOSS_CLASSES.find((lossClass) => lossClass.holds(share)).colour,
    legend: LOSS_CLASSES.map(({ colour, name }) => swatch(colour, name)),
  };
}

function stateScale() {
  return {
    colourOf: (index) => STATE_CLASSES[index].colour,
    legend: STATE_CLASSES.map(({ colour, name }) => swatch(colour, name)),
  };
}

function stateClassOf(module) {
  return module.state ? STATE_CLASSES.findIndex(({ state }) => state === module.state) : NaN;
}

/** `placeOf` maps a value to 0..1. */
function rampScale(stops, placeOf, labels) {
  const rgb = stops.map((stop) => [1, 3, 5].map((at) => parseInt(stop.slice(at, at + 2), 16)));
  const steps = Array.from({ length: 101 }, (_, step) => {
    const at = (step / 100) * (stops.length - 1);
    const below = Math.min(Math.floor(at), stops.length - 2);
    return `rgb(${rgb[below].map((low, i) => Math.round(low + (rgb[below + 1][i] - low) * (at - below)))})`;
  });
  return {
    colourOf: (value) => steps[Math.round(100 * Math.min(Math.max(placeOf(value), 0), 1))],
    legend: element("div", { className: "ramp" },
      element("div", { style: `background: linear-gradient(to right, ${stops})` }),
      element("div", {}, labels.map((label) => element("span", {}, label)))),
  };
}

/** The few highest values share the last colour, so that outliers do not compress the scale. */
const linearScale = (format, startsAtZero = true) => (values) => {
  const sorted = Float64Array.from(values).sort();
  const low = startsAtZero ? 0 : quantile(sorted, 0.01) ?? 0;
  const high = [quantile(sorted, 0.99), sorted.at(-1), low + 1].find((value) => value > low);
  const labels = [format(low), format((low + high) / 2), (sorted.at(-1) > high ? "≥ " : "") + format(high)];
  return rampScale(BLUES, (value) => (value - low) / (high - low), labels);
};

function ratioScale() {
  const most = 5;
  return rampScale(BLUE_TO_BROWN, (ratio) => 0.5 + Math.log(ratio) / Math.log(most) / 2, [`≤ 1/${most}`, "1", `≥ ${most}`]);
}

/** `valueOf` takes a channel or a module, and gives NaN for a gap. */
const QUANTITIES = {
  lost: { name: "Data lost to faults", valueOf: (item) => item.lostShare, scale: lossScale },
  occupancy: { name: "Occupancy (strips with a digi)", valueOf: (item) => item.occupancy, scale: linearScale(percent) },
  relative: {
    name: "Digis over those expected",
    valueOf: (module) => module.relativeOccupancy,
    scale: ratioScale,
    gap: { name: "no data, or nothing to compare with", colour: "#b98bb5" },
  },
  state: { name: "Dead and hot modules", valueOf: stateClassOf, scale: stateScale },
  clusters: {
    name: "Clusters per channel and event",
    valueOf: (item) => item.clusters / (item.slots - item.lost),
    scale: linearScale(rough),
  },
  shots: { name: "APV shots", valueOf: (item) => (item.live > 0 ? item.shots : NaN), scale: linearScale(rough) },
  median: {
    name: "Mean common-mode median (ADC counts)",
    valueOf: (item) => item.meanMedian,
    scale: linearScale(rough, false),
  },
};
