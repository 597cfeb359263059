// A map of four-cornered cells on a canvas, with a choice of quantity, a legend, and details under the pointer.
"use strict";

const MAP_WIDTH = 1200;

const rectangle = (x, y, width, height) => [x, y, x + width, y, x + width, y + height, x, y + height];
const middleOf = ({ corners }) => [(corners[0] + corners[4]) / 2, (corners[1] + corners[5]) / 2];

function contains({ corners }, x, y) {
  let turns = 0;
  for (let i = 0; i < 8; i += 2) {
    const next = (i + 2) % 8;
    const cross = (corners[next] - corners[i]) * (y - corners[i + 1]) - (corners[next + 1] - corners[i + 1]) * (x - corners[i]);
    turns += cross >= 0 ? 1 : -1;
  }
  return Math.abs(turns) === 4;
}

class CellMap {
  /**
   * `layout` has
   *   name, height, quantities
   *   cells         each with `corners`, and an `item` if it has one
   *   labels        each with `text`, `x`, `y`, and perhaps `align` and `isHeading`
   *   paint         fills a cell with a colour
   *   absent        what a cell without an item is called; `tellAbsent(cell)` says more
   *   markOf        optional: for an item and a quantity, the words beside a ring round its cell, if it has one
   *   chosenBy      the FED or module that a click on an item chooses
   */
  constructor(section, layout, model, choice) {
    Object.assign(this, { layout, model, choice, quantity: layout.quantities[0] });
    this.pixels = Math.ceil(devicePixelRatio);
    const size = { width: MAP_WIDTH * this.pixels, height: layout.height * this.pixels };
    this.canvas = element("canvas", { className: "map", role: "img", ariaLabel: layout.name, ...size });
    this.legend = element("div", { className: "legend" });
    const show = chooser("Show", layout.quantities.map((quantity) => quantity.name), (index) => {
      this.quantity = layout.quantities[index];
      this.draw();
    });
    section.append(element("div", { className: "controls" }, show, this.legend), this.canvas);

    this.canvas.onmousemove = (pointer) => showTooltip(this.detailsAt(pointer), pointer);
    this.canvas.onmouseleave = () => showTooltip(null);
    this.canvas.onclick = (pointer) => {
      const item = this.cellAt(pointer)?.item;
      if (item) choice.choose(layout.chosenBy(item));
    };
    choice.listeners.push(() => this.drawMarks());
    this.draw();
  }

  get zoom() { return this.canvas.getBoundingClientRect().width / MAP_WIDTH; }
  get chosenCells() { return this.choice.item ? this.layout.cells.filter(({ item }) => item && this.choice.covers(item)) : []; }

  cellAt({ clientX, clientY }) {
    const box = this.canvas.getBoundingClientRect();
    const [x, y] = [(clientX - box.left) / this.zoom, (clientY - box.top) / this.zoom];
    return this.layout.cells.find((cell) => contains(cell, x, y));
  }

  detailsAt(pointer) {
    const cell = this.cellAt(pointer);
    if (!cell) return null;
    return cell.item ? this.model.detailsOf(cell.item) : [this.layout.tellAbsent(cell)];
  }

  scrollToChoice() {
    const [cell] = this.chosenCells;
    if (cell) scrollBy(0, this.canvas.getBoundingClientRect().top + middleOf(cell)[1] * this.zoom - 0.6 * innerHeight);
  }

  draw() {
    const { cells } = this.layout;
    const values = cells.map(({ item }) => (item ? this.quantity.valueOf(item) : NaN));
    const scale = this.quantity.scale(values.filter(Number.isFinite));
    const hasGaps = cells.some(({ item }, i) => item && Number.isNaN(values[i]));
    const gap = this.quantity.gap ?? NO_DATA;
    this.legend.replaceChildren(...[
      scale.legend,
      hasGaps ? swatch(gap.colour, gap.name) : [],
      swatch(COLOURS.absent, this.layout.absent),
    ].flat());

    const pen = this.canvas.getContext("2d", { willReadFrequently: true });
    pen.reset();
    pen.scale(this.pixels, this.pixels);
    const colourOf = (cell, value) => (Number.isNaN(value) ? (cell.item ? gap.colour : COLOURS.absent) : scale.colourOf(value));
    cells.forEach((cell, i) => this.layout.paint(pen, cell, colourOf(cell, values[i])));
    this.picture = pen.getImageData(0, 0, this.canvas.width, this.canvas.height);
    this.drawMarks();
  }

  /** Draws the labels and marks on top of the cells. They are redrawn more often than the cells are. */
  drawMarks() {
    const pen = this.canvas.getContext("2d");
    pen.putImageData(this.picture, 0, 0);
    this.dimAllButChoice(pen);
    for (const label of this.layout.labels) write(pen, label);
    for (const cell of this.layout.cells) {
      const word = cell.item && this.layout.markOf?.(cell.item, this.quantity);
      if (word) ring(pen, cell, word);
    }
  }

  dimAllButChoice(pen) {
    const chosen = this.chosenCells;
    if (chosen.length === 0) return;
    const veil = new Path2D();
    veil.rect(0, 0, MAP_WIDTH, this.layout.height);
    for (const cell of chosen) addCorners(veil, cell);
    pen.fillStyle = "#ffffff99";
    pen.fill(veil, "evenodd");
    Object.assign(pen, { strokeStyle: COLOURS.ink, lineWidth: 0.35 });
    for (const cell of chosen) {
      trace(pen, cell);
      pen.stroke();
    }
    if (chosen.length <= MOST_CHANNELS_OF_A_MODULE) for (const cell of chosen) ring(pen, cell, "");
  }
}

function addCorners(path, { corners }) {
  path.moveTo(corners[0], corners[1]);
  for (let i = 2; i < 8; i += 2) path.lineTo(corners[i], corners[i + 1]);
  path.closePath();
}

function trace(pen, cell) {
  pen.beginPath();
  addCorners(pen, cell);
}

function write(pen, { text, x, y, align = "center", isHeading = false }) {
  pen.font = `${isHeading ? "600 13px" : "12px"} system-ui, sans-serif`;
  Object.assign(pen, { textAlign: align, textBaseline: "middle", lineJoin: "round", strokeStyle: "white", lineWidth: 4 });
  pen.fillStyle = isHeading ? COLOURS.ink : COLOURS.faint;
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function ring(pen, cell, word) {
  const [x, y] = middleOf(cell);
  pen.beginPath();
  pen.arc(x, y, 10, 0, 2 * Math.PI);
  for (const [strokeStyle, lineWidth] of [["white", 5], ["black", 2]]) Object.assign(pen, { strokeStyle, lineWidth }).stroke();
  const toLeft = x + 14 + pen.measureText(word).width * 1.2 > MAP_WIDTH;
  write(pen, { text: word, x: x + (toLeft ? -14 : 14), y, align: toLeft ? "right" : "left", isHeading: true });
}
