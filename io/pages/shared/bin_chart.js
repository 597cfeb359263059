// A chart of values by strip or by bin, as SVG.
"use strict";

const CHART_MARGIN = { left: 62, right: 14, top: 22, bottom: 42 };

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat(Infinity));
  return made;
}

/** 1, 2 or 5 times a power of ten, so that `span` has about `count` steps. */
function roundStep(span, count) {
  const power = 10 ** Math.floor(Math.log10(span / count));
  return power * [1, 2, 5, 10].find((factor) => factor * power * count >= span);
}

function multiples(step, from, to) {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step + 0);
}

class BinChart {
  /**
   * `from`, `to`   the bins that are drawn; on the axis, a bin is `binWidth` wide
   * `series`       each with a `name`, a `colour`, and `values` by bin, where NaN is a gap. It is drawn as steps, with a
   *                `dash` pattern, unless it `isBars`
   * `bands`        each with a `name`, a `colour`, and `ranges` of `{from, to}` that may have a `label`
   * `ceiling`      higher values are cut off at the top
   * `tell(bin)`    the details under the pointer
   */
  constructor(options) {
    Object.assign(this, { width: 1200, height: 320, binWidth: 1, bands: [], startsAtZero: true, ceiling: Infinity }, options);
    this.series = this.series.filter((one) => one.values.slice(this.from, this.to).some(Number.isFinite));
    this.bands = this.bands.filter((band) => band.ranges.some((range) => this.shows(range)));
    const values = this.series.flatMap((one) => one.values.slice(this.from, this.to)).filter(Number.isFinite);
    const least = this.startsAtZero || values.length === 0 ? Math.min(0, ...values) : Math.min(...values);
    const most = Math.max(least + 1, Math.min(Math.max(...values), this.ceiling));
    this.yStep = roundStep(Math.max(most - least, 5), 6);
    [this.low, this.high] = [least - (least === 0 ? 0 : 0.04) * (most - least), most + 0.06 * (most - least)];
  }

  shows({ from, to }) { return from < this.to && to > this.from; }
  x(bin) {
    const share = (Math.min(Math.max(bin, this.from), this.to) - this.from) / (this.to - this.from);
    return CHART_MARGIN.left + share * (this.width - CHART_MARGIN.left - CHART_MARGIN.right);
  }
  y(value) {
    const share = (this.high - Math.min(value, this.high)) / (this.high - this.low);
    return CHART_MARGIN.top + share * (this.height - CHART_MARGIN.top - CHART_MARGIN.bottom);
  }

  axes() {
    const [left, right, top, bottom] = [this.x(this.from), this.x(this.to), this.y(this.high), this.y(this.low)];
    const text = (x, y, anchor, words) => shape("text", { x, y, "text-anchor": anchor }, words);
    const [from, to] = [this.from * this.binWidth, this.to * this.binWidth];
    const across = multiples(this.xStep ?? roundStep(to - from, 8), from, to).map((value) => {
      const x = this.x(value / this.binWidth);
      return [shape("path", { class: "grid", d: `M${x} ${top}V${bottom + 4}` }), text(x, bottom + 18, "middle", rough(value))];
    });
    const upwards = multiples(this.yStep, this.low, this.high).map((value) => (
      [shape("path", { class: "grid", d: `M${left - 4} ${this.y(value)}H${right}` }), text(left - 7, this.y(value) + 4, "end", rough(value))]));
    return [across, upwards, text((left + right) / 2, this.height - 6, "middle", this.xTitle), text(0, 12, "start", this.yTitle)];
  }

  band({ name, colour, ranges }) {
    return ranges.filter((range) => this.shows(range)).map(({ from, to, label = "" }) => {
      const [x, y, width] = [this.x(from), this.y(this.high), this.x(to) - this.x(from)];
      return [
        shape("rect", { x, y, width, height: this.y(this.low) - y, fill: colour, stroke: colour, "data-name": name }),
        shape("text", { x: x + width / 2, y: y - 4, "text-anchor": "middle" }, label)];
    });
  }

  line({ name, values, colour, dash = [], isBars = false, thickness = 1.4 }) {
    let d = "";
    for (let bin = this.from; bin < this.to; ++bin) {
      if (!Number.isFinite(values[bin])) continue;
      const [left, right, y] = [this.x(bin), this.x(bin + 1), this.y(values[bin])].map((at) => at.toFixed(2));
      if (isBars) d += `M${left} ${this.y(0)}V${y}H${right}V${this.y(0)}Z`;
      else d += bin > this.from && Number.isFinite(values[bin - 1]) ? `V${y}H${right}` : `M${left} ${y}H${right}`;
    }
    const paint = isBars ? { fill: colour } : { fill: "none", stroke: colour, "stroke-width": thickness, "stroke-dasharray": dash };
    return shape("path", { d, "data-name": name, ...paint });
  }

  legend() {
    const stroke = ({ name, colour, dash = [] }) => element("span", {},
      shape("svg", { class: "stroke" }, shape("path", { d: "M0 7H26", stroke: colour, "stroke-width": 2, "stroke-dasharray": dash })), name);
    return element("div", { className: "legend" },
      this.series.map((one) => (one.isBars ? swatch(one.colour, one.name) : stroke(one))),
      this.bands.map((band) => swatch(band.colour, band.name)));
  }

  figure() {
    const picture = shape("svg", { class: "bins", viewBox: `0 0 ${this.width} ${this.height}`, role: "img", "aria-label": this.caption },
      this.bands.map((band) => this.band(band)), this.axes(), this.series.map((one) => this.line(one)));
    picture.onmousemove = (pointer) => {
      const box = picture.getBoundingClientRect();
      const share = (((pointer.clientX - box.left) / box.width) * this.width - this.x(this.from)) / (this.x(this.to) - this.x(this.from));
      showTooltip(share >= 0 && share < 1 ? this.tell(this.from + Math.floor(share * (this.to - this.from))) : null, pointer);
    };
    picture.onmouseleave = () => showTooltip(null);
    return element("figure", { className: "bin-chart" }, element("figcaption", {}, element("strong", {}, this.caption)), this.legend(), picture);
  }
}
