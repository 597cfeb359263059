// The numbers of the readout, and where a module is, from its detid alone.
"use strict";

const FIRST_FED = 50;
const FED_COUNT = 440;
const CHANNELS_PER_FED = 96;
const STRIPS_PER_CHANNEL = 256;
const MOST_CHANNELS_OF_A_MODULE = 3;
const STRIPS_PER_APV = 128;
const SUBDETECTORS = ["TIB", "TID", "TOB", "TEC"];

const TIB_STRINGS = [[26, 30], [34, 38], [44, 46], [52, 56]]; // by layer: internal, external
const TOB_RODS = [42, 48, 54, 60, 66, 74];
const TID_MODULES = [12, 12, 20]; // by ring, on each face
const TEC_MODULES = [[1, 2], [1, 2], [2, 3], [3, 4], [3, 2], [3, 4], [5, 5]]; // by ring: on a back, a front petal
const TEC_FIRST_RING = [1, 1, 1, 2, 2, 2, 3, 3, 4];
const TRACKER_BITS = 1 << 28;

const sign = (side) => (side === 1 ? "-" : "+");
const backOrFront = (face) => (face === 1 ? "back" : "front");

// Each of the next four yields the places of one end of a subdetector. A place has
//   bits           its detid, but for the lowest two bits
//   layer, ring    the names of its panel on the map, and in an end cap of its ring
//   phi, width     its middle and its extent in azimuth, in turns
//   row            along z in a barrel layer, 0..11; outwards on a wheel, 0..6

function* tibPlaces(side) {
  for (const layer of fromOneTo(4)) for (const face of [1, 2]) {
    const strings = TIB_STRINGS[layer - 1][face - 1];
    for (const string of fromOneTo(strings)) for (const module of fromOneTo(3)) {
      // Internal and external strings are staggered in z, and take turns at being nearer the middle.
      const isNearer = (layer + face + side) % 2 === 1;
      const outwards = 2 * (module - 1) + (isNearer ? 0 : 1);
      yield {
        bits: 3 << 25 | layer << 14 | side << 12 | face << 10 | string << 4 | module << 2,
        layer: `TIB layer ${layer}`,
        within: `z${sign(side)}, ${face === 1 ? "internal" : "external"} string ${string}, module ${module}`,
        isDoubleSided: layer <= 2,
        phi: (string - 0.5) / strings,
        width: 1 / strings,
        row: side === 1 ? 5 - outwards : 6 + outwards,
      };
    }
  }
}

function* tobPlaces(side) {
  for (const layer of fromOneTo(6)) {
    const rods = TOB_RODS[layer - 1];
    for (const rod of fromOneTo(rods)) for (const module of fromOneTo(6)) {
      yield {
        bits: 5 << 25 | layer << 14 | side << 12 | rod << 5 | module << 2,
        layer: `TOB layer ${layer}`,
        within: `z${sign(side)}, rod ${rod}, module ${module}`,
        isDoubleSided: layer <= 2,
        phi: (rod - 0.5) / rods,
        width: 1 / rods,
        row: side === 1 ? 6 - module : 5 + module,
      };
    }
  }
}

function* tidPlaces(side) {
  for (const wheel of fromOneTo(3)) for (const ring of fromOneTo(3)) for (const face of [1, 2]) {
    const modules = TID_MODULES[ring - 1];
    for (const module of fromOneTo(modules)) {
      yield {
        bits: 4 << 25 | side << 13 | wheel << 11 | ring << 9 | face << 7 | module << 2,
        layer: `TID${sign(side)} wheel ${wheel}`,
        ring: `ring ${ring}`,
        within: `${backOrFront(face)}, module ${module}`,
        isDoubleSided: ring <= 2,
        phi: (module - face / 2) / modules,
        width: 0.5 / modules,
        row: ring - 1,
      };
    }
  }
}

function* tecPlaces(side) {
  for (const wheel of fromOneTo(9)) for (const ring of fromOneTo(7).slice(TEC_FIRST_RING[wheel - 1] - 1)) {
    const modules = TEC_MODULES[ring - 1];
    const width = 1 / 8 / (modules[0] + modules[1]);
    for (const face of [1, 2]) for (const petal of fromOneTo(8)) for (const module of fromOneTo(modules[face - 1])) {
      const fromMiddle = (module - (modules[face - 1] + 1) / 2) * (side === 1 ? -width : width);
      yield {
        bits: 6 << 25 | side << 18 | wheel << 14 | face << 12 | petal << 8 | ring << 5 | module << 2,
        layer: `TEC${sign(side)} wheel ${wheel}`,
        ring: `ring ${ring}`,
        within: `${backOrFront(face)} petal ${petal}, module ${module}`,
        isDoubleSided: [1, 2, 5].includes(ring),
        phi: (petal - face / 2) / 8 + fromMiddle,
        width,
        row: ring - 1,
      };
    }
  }
}

/**
 * The sites of all 15,148 modules, by detid. A site has a `place`, the `depth` of its row that it takes, a `position`
 * in words, and the name of its layer or ring, `peers`.
 */
function trackerSites() {
  const sites = new Map();
  for (const placesOf of [tibPlaces, tidPlaces, tobPlaces, tecPlaces]) for (const side of [1, 2]) {
    for (const place of placesOf(side)) {
      const peers = place.ring ? `${place.layer}, ${place.ring}` : place.layer;
      const add = (half, name, depth) => {
        sites.set(TRACKER_BITS | place.bits | half, { place, depth, peers, position: `${peers}, ${place.within}${name}` });
      };
      if (place.isDoubleSided) {
        add(2, ", r-φ", [0, 0.5]);
        add(1, ", stereo", [0.5, 1]);
      } else {
        add(0, "", [0, 1]);
      }
    }
  }
  return sites;
}
