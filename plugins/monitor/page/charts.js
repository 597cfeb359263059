// Trends and histograms, drawn by Chart.js.
"use strict";

const MOST_DRAWN_BINS = 128;
const REFERENCE = "reference";
const REFERENCE_STYLE = { borderColor: "#d55e00", borderDash: [4, 2], backgroundColor: "#d55e0026", fill: "start" };

Object.assign(Chart.defaults, { animation: false, maintainAspectRatio: false, color: COLOURS.ink, locale: "en" });
Chart.defaults.font.family = "system-ui, sans-serif";

const powerOfTen = (value) => (Number.isInteger(Math.log10(value)) ? whole(value) : null);
const axisTitle = (text) => ({ title: { display: true, text } });

function addChart(grid, caption, type, data, options, remark = false) {
  const canvas = element("canvas", { role: "img", ariaLabel: caption });
  grid.append(element("figure", {}, element("figcaption", {}, element("strong", {}, caption), remark), element("div", {}, canvas)));
  const legend = { display: data.datasets.length > 1 || data.datasets[0].label === REFERENCE, labels: { boxHeight: 0, boxWidth: 26 } };
  const interaction = { mode: "index", intersect: false };
  return new Chart(canvas, { type, data, options: { plugins: { legend }, interaction, ...options } });
}

/** `bins` are rows of the trend or of the lumi sections. */
function drawTrends(grid, bins, labels, title, { result }) {
  const perEvent = (column) => (bin) => bin[column] / bin.events;
  const trends = [
    ["Failing FEDs", "FEDs dropped per event", perEvent("fed_faults"), "#d55e00"],
    ["Failing channels", "channels dropped per event", perEvent("channel_faults"), "#d55e00"],
    ["Occupancy", "strips with a digi (%)", (bin) => (100 * bin.digis) / bin.live_channels / STRIPS_PER_CHANNEL],
    result.clustered && ["Clusters", "clusters per event", perEvent("clusters")],
    ["APV shots", "shots per event", perEvent("shots")],
    ["Event size", "strip FED data per event (kB)", (bin) => bin.bytes / bin.events / 1000],
  ];
  const ticks = { maxRotation: 0, autoSkipPadding: 24 };
  return trends.filter(Boolean).map(([caption, unit, valueOf, backgroundColor = "#3d8fc4"]) => {
    const data = bins.map(valueOf);
    const x = { ...axisTitle(title), ticks, grid: { display: false } };
    const isZero = !data.some((value) => value > 0);
    const bars = { label: unit, data, backgroundColor, barPercentage: 1, categoryPercentage: 1 };
    return addChart(grid, isZero ? `${caption}: none` : caption, "bar", { labels, datasets: [bars] },
      { scales: { x, y: { ...axisTitle(unit), beginAtZero: true, grace: "10%", ticks: { maxTicksLimit: 7 } } } });
  });
}

function showTrends(section, model) {
  const { trend, lumis, result, hasOneRun } = model;
  const width = result.trend_shift === 0 ? "an event" : "the mean over a range of events, named by where it begins";
  const ways = [
    { name: "lumi section", bins: lumis, each: "the mean over a lumi section", labelOf: (bin) => [bin.lumi, `${bin.run}:${bin.lumi}:*`] },
    { name: "event number", bins: trend, each: width, labelOf: (bin) => [bin.event, `${bin.run}:*:${bin.event}`] },
  ].filter((way) => way.bins.length > 1);
  if (ways.length === 0) {
    section.append(note("A trend takes more than one event."));
    return;
  }
  const grid = element("div", { className: "charts" });
  const remark = note();
  let charts = [];
  function draw(index) {
    const { name, bins, each, labelOf } = ways[index];
    for (const chart of charts) chart.destroy();
    grid.replaceChildren();
    const left = model.events - sum(bins, (bin) => bin.events);
    remark.textContent = `Each bar is ${each}.${left > 0 ? ` Left out, because theirs is not known: ${counted(left, "event")}.` : ""}`;
    charts = drawTrends(grid, bins, bins.map((bin) => labelOf(bin)[hasOneRun ? 0 : 1]), hasOneRun ? name : `run and ${name}`, model);
  }
  section.append(element("div", { className: "controls" }, ways.length > 1 && chooser("By", ways.map((way) => way.name), draw), remark), grid);
  draw(0);
}

/**
 * `series` maps a name to rows of the table of histograms. Empty bins at either end are left out. So is the overflow
 * bin, which would dwarf the rest; the caption gives its share.
 */
function addHistogram(grid, { caption, unit, entries, isWhole }, axis, series, isLogarithmic) {
  const end = (axis.bins - 1) * axis.width;
  const all = [...series.values()].flat();
  const filled = Float64Array.from(all.filter((row) => row.from < end), (row) => row.from).sort();
  const [least, most] = [filled[0] ?? 0, filled.at(-1) ?? 0];
  const beyond = countOf(all.filter((row) => row.from >= end)) / countOf(all);
  const width = axis.width * Math.ceil(((most - least) / axis.width + 1) / MOST_DRAWN_BINS);
  const bins = Math.floor((most - least) / width) + 1;
  const middleOfBin = (bin) => least + (bin + (isWhole ? 0 : 0.5)) * width;
  const tooltip = { callbacks: { label: ({ dataset, parsed }) => `${dataset.label}: ${whole(parsed.y)}` } };
  const datasets = [...series].map(([label, rows]) => {
    // An empty bin on each side brings the line down to the axis.
    const data = Array.from({ length: bins + 2 }, (_, i) => ({ x: middleOfBin(i - 1), y: 0 }));
    for (const row of rows) if (row.from < end) data[Math.floor((row.from - least) / width) + 1].y += row.count;
    // A logarithmic axis has no 0, and would break the line there.
    if (isLogarithmic) for (const point of data) point.y ||= 0.4;
    const [borderColor, borderDash] = LINE_STYLES[series.size > 1 ? Math.max(SUBDETECTORS.indexOf(label), 0) : 0];
    const style = label === REFERENCE ? REFERENCE_STYLE : { borderColor, borderDash };
    return { label, data, ...style, borderWidth: 1.5, pointRadius: 0, stepped: "middle", tooltip };
  });
  const x = {
    type: "linear",
    min: Math.max(0, least - width),
    max: most + 2 * width,
    ticks: { maxRotation: 0, includeBounds: false, precision: 0 },
    ...axisTitle(unit),
  };
  const y = {
    ...(isLogarithmic ? { type: "logarithmic", min: 0.5, ticks: { callback: powerOfTen, autoSkip: false } } : { beginAtZero: true, ticks: { precision: 0 } }),
    ...axisTitle(width === 1 ? entries : `${entries} per bin of ${width}`),
  };
  const remark = beyond > 0 && element("span", { className: "note" }, ` (${percent(beyond)} at ${whole(end)} or more)`);
  return addChart(grid, caption, "line", { datasets }, { scales: { x, y } }, remark);
}

const HISTOGRAMS = {
  charge: { caption: "Cluster charge", unit: "charge (ADC counts)", entries: "clusters" },
  width: { caption: "Cluster width", unit: "width (strips)", entries: "clusters", isWhole: true },
  signal_to_noise: { caption: "Cluster signal-to-noise", unit: "charge / noise", entries: "clusters" },
  median: { caption: "Common-mode medians", unit: "median (ADC counts)", entries: "APVs" },
  fed_size: { caption: "FED sizes, whole detector", unit: "size (bytes)", entries: "buffers" },
};

function showHistograms(section, model) {
  const { reference } = model;
  const subdetectorOf = (layer) => SUBDETECTORS.indexOf(layer.slice(0, 3));
  const layers = [...new Set(model.histograms.map((row) => row.layer))].filter((layer) => subdetectorOf(layer) >= 0);
  layers.sort((a, b) => subdetectorOf(a) - subdetectorOf(b) || a.localeCompare(b));
  // Beside a reference, four more lines would be too many to read.
  const parts = reference ? [...new Set(layers.map((layer) => layer.slice(0, 3))), ...layers] : layers;
  const grid = element("div", { className: "charts" });
  const logarithmic = element("input", { type: "checkbox", onchange: () => draw() });
  let part = "";
  let charts = [];

  function seriesOf(quantity) {
    const rowsIn = (run) => run.histograms.filter((row) => row.quantity === quantity && (quantity === "fed_size" || row.layer.startsWith(part)));
    const rows = rowsIn(model);
    if (reference) {
      const scaled = rowsIn(reference).map((row) => ({ ...row, count: (row.count * model.events) / reference.events }));
      return new Map([["this run", rows], [REFERENCE, scaled]].filter(([, own]) => own.length > 0));
    }
    const placed = rows.filter((row) => subdetectorOf(row.layer) >= 0);
    if (placed.length === 0) return grouped(rows, () => "all");
    return grouped(worstFirst(placed, (row) => -subdetectorOf(row.layer)), (row) => part || row.layer.slice(0, 3));
  }

  function draw() {
    for (const chart of charts) chart.destroy();
    grid.replaceChildren();
    charts = Object.entries(HISTOGRAMS).flatMap(([quantity, histogram]) => {
      const series = seriesOf(quantity);
      return series.size === 0 ? [] : addHistogram(grid, histogram, model.result.axes[quantity], series, logarithmic.checked);
    });
  }

  const partChooser = parts.length > 0 && chooser("Part", [reference ? "Whole tracker" : "Each subdetector", ...parts], (index) => {
    part = parts[index - 1] ?? "";
    draw();
  });
  section.append(element("div", {},
    reference && note("The reference is scaled to the number of events of this run."),
    !model.result.clustered && note("Conditions with noise would add the charge, width and signal-to-noise of clusters."),
    model.total.medians === 0 && note("No common-mode medians were counted; only the full zero-suppressed mode has them."),
    element("div", { className: "controls" }, partChooser, element("label", {}, logarithmic, " logarithmic")),
    grid));
  draw();
}
