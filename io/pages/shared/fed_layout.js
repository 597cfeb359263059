// The layout of a map of FEDs by channels, in two bands so that each cell can be seen.
"use strict";

const FED_BAND = { feds: FED_COUNT / 2, left: 84, cellWidth: 5, cellHeight: 3, height: 336, top: 10 };

function layOutBand(band, model, { cells, labels }) {
  const { feds, left, cellWidth, cellHeight } = FED_BAND;
  const bottom = FED_BAND.top + band * FED_BAND.height + CHANNELS_PER_FED * cellHeight;
  for (let column = 0; column < feds; ++column) {
    const id = FIRST_FED + band * feds + column;
    const x = left + column * cellWidth;
    if (id % 10 === 0) labels.push({ text: id, x: x + cellWidth / 2, y: bottom + 11 });
    for (let number = 0; number < CHANNELS_PER_FED; ++number) {
      const corners = rectangle(x, bottom - (number + 1) * cellHeight, cellWidth, cellHeight);
      cells.push({ corners, item: model.feds.get(id)?.channels.get(number), id, number });
    }
  }
  for (const number of [0, 12, 24, 36, 48, 60, 72, 84, 95]) {
    labels.push({ text: number, x: left - 5, y: bottom - (number + 0.5) * cellHeight, align: "right" });
  }
  labels.push({ text: "Channel", x: 0, y: bottom - 42.5 * cellHeight, align: "left", isHeading: true });
  labels.push({ text: "FED id", x: left + (feds * cellWidth) / 2, y: bottom + 28, isHeading: true });
}

/** For a `CellMap`, which also needs `quantities`. `absent` is what a channel is called that the model lacks. */
function fedLayout(model, absent) {
  const layout = {
    name: "Map of FEDs by channel",
    height: FED_BAND.top + 2 * FED_BAND.height,
    cells: [],
    labels: [],
    paint(pen, { corners }, colour) {
      pen.fillStyle = colour;
      pen.fillRect(corners[0], corners[1], FED_BAND.cellWidth, FED_BAND.cellHeight);
    },
    absent,
    tellAbsent: ({ id, number }) => `FED ${id} channel ${number}: ${absent}`,
    chosenBy: (channel) => channel.fed,
  };
  for (const band of [0, 1]) layOutBand(band, model, layout);
  return layout;
}

const FED_MAP_NOTE = "A column is a FED, and a cell one of its channels. Point at a cell for its values.";
