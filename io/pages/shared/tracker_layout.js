// The layout of the tracker map: barrel layers unrolled, and wheels face on.
"use strict";

const BARREL = { left: 24, rowHeight: 8, rows: 12, height: 144 };
const WHEEL = { perLine: 6, height: 218, radius: 95, hole: 22 };
const BARREL_LINES = [
  fromOneTo(4).map((layer) => `TIB layer ${layer}`),
  ...[[1, 2, 3], [4, 5, 6]].map((layers) => layers.map((layer) => `TOB layer ${layer}`)),
];

// A panel turns an azimuth in turns and a row into a point of the map.

function barrelPanels(panels, labels) {
  BARREL_LINES.forEach((line, lineIndex) => line.forEach((name, index) => {
    const left = (index * MAP_WIDTH) / line.length + BARREL.left;
    const width = MAP_WIDTH / line.length - BARREL.left - 8;
    const top = lineIndex * BARREL.height + 22;
    const bottom = top + BARREL.rows * BARREL.rowHeight;
    panels.set(name, (phi, row) => [left + phi * width, bottom - row * BARREL.rowHeight]);
    labels.push(
      { text: name, x: left, y: top - 11, align: "left", isHeading: true },
      { text: "z+", x: left - 21, y: top + 7, align: "left" },
      { text: "z-", x: left - 21, y: bottom - 7, align: "left" },
      { text: "φ = 0°", x: left, y: bottom + 10, align: "left" },
      { text: "180°", x: left + width / 2, y: bottom + 10 },
      { text: "360°", x: left + width, y: bottom + 10, align: "right" });
  }));
}

function wheelPanels(panels, labels) {
  const wheelsOf = (part, count, end) => fromOneTo(count).map((wheel) => `${part}${end} wheel ${wheel}`);
  const names = ["-", "+"].flatMap((end) => [...wheelsOf("TID", 3, end), ...wheelsOf("TEC", 9, end)]);
  names.forEach((name, index) => {
    const x = (((index % WHEEL.perLine) + 0.5) * MAP_WIDTH) / WHEEL.perLine;
    const top = BARREL_LINES.length * BARREL.height + Math.floor(index / WHEEL.perLine) * WHEEL.height + 24;
    const ringDepth = (WHEEL.radius - WHEEL.hole) / (name.startsWith("TID") ? 4 : 7);
    panels.set(name, (phi, row) => {
      const radius = WHEEL.hole + row * ringDepth;
      return [x + radius * Math.cos(2 * Math.PI * phi), top + WHEEL.radius - radius * Math.sin(2 * Math.PI * phi)];
    });
    labels.push({ text: name, x, y: top - 11, isHeading: true });
  });
}

/** A little smaller than the site, so that neighbours stay apart. */
function cornersOf({ place, depth }, pointAt) {
  const [from, to] = [-0.46, 0.46].map((share) => place.phi + share * place.width);
  const [inner, outer] = depth.map((share) => place.row + 0.04 + 0.92 * share);
  return [...pointAt(from, inner), ...pointAt(to, inner), ...pointAt(to, outer), ...pointAt(from, outer)];
}

/** A module that is not cabled is drawn as an outline. */
function paintModule(pen, cell, colour) {
  trace(pen, cell);
  pen.fillStyle = colour;
  pen.fill();
  if (!cell.item) Object.assign(pen, { strokeStyle: "#b4bac3", lineWidth: 0.5 }).stroke();
}

/** For a `CellMap`, which also needs `quantities`. */
function trackerLayout(model) {
  const panels = new Map();
  const labels = [];
  barrelPanels(panels, labels);
  wheelPanels(panels, labels);
  return {
    name: "Map of the tracker",
    height: BARREL_LINES.length * BARREL.height + 4 * WHEEL.height + 4,
    cells: [...model.sites].map(([detid, site]) => (
      { corners: cornersOf(site, panels.get(site.place.layer)), item: model.modules.get(detid), detid })),
    labels,
    paint: paintModule,
    absent: "not cabled",
    tellAbsent: ({ detid }) => `Module ${detid} · ${model.sites.get(detid).position}: not cabled`,
    chosenBy: (module) => module,
  };
}

function trackerMapNote(model) {
  const placeless = [...model.modules.keys()].filter((detid) => !model.sites.has(detid)).length;
  return note(
    "Barrel layers are unrolled. On wheels, φ = 0° is to the right and grows anticlockwise. A double-sided module is ",
    "split, with its stereo half above or outside. Point at a module for its values.",
    placeless > 0 && ` Not on this map, because the detid names no place: ${counted(placeless, "module")}.`);
}
