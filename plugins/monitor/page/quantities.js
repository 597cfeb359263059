// What the maps of the report can show.
"use strict";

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
  ratio: {
    name: "Digis per event, over the reference",
    valueOf: (item) => (Number.isFinite(item.digiRatio) ? item.digiRatio : NaN),
    scale: ratioScale,
    gap: { name: "no digis in the reference", colour: "#b98bb5" },
  },
  state: { name: "Dead and hot modules", valueOf: stateClassOf, scale: stateScale },
  clusters: {
    name: "Clusters per channel and event",
    valueOf: (item) => item.clusters / (item.slots - item.lost),
    scale: linearScale(rough),
  },
  shots: { name: "APV shots", valueOf: (item) => (item.live > 0 ? item.shots : NaN), scale: linearScale(rough) },
  restored: { name: "APVs with a restored baseline", valueOf: (item) => item.restored, scale: linearScale(rough) },
  median: {
    name: "Mean common-mode median (ADC counts)",
    valueOf: (item) => item.meanMedian,
    scale: linearScale(rough, false),
  },
};
