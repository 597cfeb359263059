// Colours and scales. They differ in lightness, or as blue does from orange, so they read the same to the colour-blind.
"use strict";

const COLOURS = { ink: "#1c2430", faint: "#525c6b", absent: "#fafafa", sound: "#c9d6e2" };
const NO_DATA = { name: "no data", colour: "#f08a24" };
const BLUES = ["#d3eacb", "#97d2bf", "#52b0c4", "#2478b4", "#22408f", "#0b1a4d"];
const BLUE_TO_BROWN = ["#0b3d78", "#5e9bcb", "#dcdcdc", "#d9a441", "#6b3a05"];
/** Colours of Okabe and Ito, and a dash pattern each, so that colour is never the only cue. */
const LINE_STYLES = [["#0072b2", []], ["#d55e00", [6, 3]], ["#009e73", [2, 2]], ["#000000", [8, 3, 2, 3]]];

const swatch = (colour, name) => (
  element("span", {}, element("span", { className: "swatch", style: `background: ${colour}` }), name));

// A scale is made from the values on a map, and has `colourOf(value)` and a `legend`.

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
  const labels = [(sorted[0] < low ? "≤ " : "") + format(low), format((low + high) / 2), (sorted.at(-1) > high ? "≥ " : "") + format(high)];
  return rampScale(BLUES, (value) => (value - low) / (high - low), labels);
};

function ratioScale() {
  const most = 5;
  return rampScale(BLUE_TO_BROWN, (ratio) => 0.5 + Math.log(ratio) / Math.log(most) / 2, [`≤ 1/${most}`, "1", `≥ ${most}`]);
}
