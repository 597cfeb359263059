// Sortable tables. A column has a `name`, a `valueOf(row)` to sort by, and perhaps a `show(row)`.
"use strict";

const FIRST_ROWS = 12;

const numberColumn = (name, valueOf, format = whole) => (
  { name, valueOf, show: (row) => (Number.isFinite(valueOf(row)) ? format(valueOf(row)) : "–"), isNumber: true });

class Table {
  shown = FIRST_ROWS;
  direction = -1;

  /** At first the rows fall by the column `sortedBy`. With a search, those stay whose `itemOf` is covered by it. */
  constructor(section, { id, heading, rows, columns, sortedBy, itemOf, extra = null }, choice) {
    Object.assign(this, { rows, itemOf, choice, columns: columns.filter(Boolean) });
    this.column = this.columns.find((column) => column.name === sortedBy);
    this.body = element("div");
    section.append(element("div", { id }, element("h3", {}, heading), extra, this.body));
    if (itemOf) choice.listeners.push(() => this.draw());
    this.draw();
  }

  sortBy(column) {
    this.direction = column === this.column ? -this.direction : column.isNumber ? -1 : 1;
    this.column = column;
    this.draw();
  }

  /** Rows without a value come last in either direction. */
  sortedRows() {
    const kept = this.itemOf && this.choice.item ? this.rows.filter((row) => this.choice.covers(this.itemOf(row))) : this.rows;
    const keyed = kept.map((row) => ({ row, key: this.column.valueOf(row) }));
    const hasNone = ({ key }) => Number.isNaN(key) || key === "";
    keyed.sort((a, b) => hasNone(a) - hasNone(b) || this.direction * ((a.key > b.key) - (a.key < b.key)));
    return keyed.map(({ row }) => row);
  }

  draw() {
    const rows = this.sortedRows();
    const classOf = (column) => ({ className: column.isNumber ? "number" : "" });
    const order = this.direction > 0 ? "ascending" : "descending";
    const heads = this.columns.map((column) => element("th",
      { ...classOf(column), ariaSort: column === this.column ? order : null },
      element("button", { onclick: () => this.sortBy(column) }, column.name)));
    const lines = rows.slice(0, this.shown).map((row) => element("tr", {},
      this.columns.map((column) => element("td", classOf(column), (column.show ?? column.valueOf)(row)))));
    const showMore = () => {
      this.shown *= 4;
      this.draw();
    };
    this.body.replaceChildren(rows.length === 0 ? note("None.") : element("div", { className: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, heads)), element("tbody", {}, lines)),
      rows.length > this.shown &&
        note(`${whole(this.shown)} of ${whole(rows.length)} rows. `, element("button", { onclick: showMore }, "Show more"))));
  }
}

function reasonTable(model) {
  const rowsFor = (faults, level) => [...grouped(faults, (fault) => fault.reason)].map(([reason, alike]) => (
    { reason, level, places: alike.length, count: countOf(alike) }));
  return {
    id: "reason-table",
    heading: "Reasons",
    rows: [...rowsFor(model.fedFaults, "FED"), ...rowsFor(model.channelFaults, "channel")],
    sortedBy: "Times",
    columns: [
      { name: "Reason", valueOf: (row) => row.reason },
      numberColumn("Times", (row) => row.count),
      { ...numberColumn("Where", (row) => row.places), show: (row) => counted(row.places, row.level) },
      { name: "Meaning", valueOf: (row) => MEANINGS.get(row.reason) ?? "" },
    ],
  };
}

function faultTable(model, choice) {
  const isOfChannel = (fault) => "channel" in fault;
  const modulesOf = (fault) => (isOfChannel(fault) ? model.channelOf(fault).modules : []);
  const momentColumn = (name, key) => ({
    name,
    valueOf: (fault) => (BigInt(fault[key].run) << 64n) + BigInt(fault[key].event),
    show: (fault) => model.nameOf(fault[key]),
    isNumber: true,
  });
  return {
    id: "fault-table",
    heading: "Faults",
    rows: [...model.fedFaults, ...model.channelFaults],
    sortedBy: "Events",
    itemOf: (fault) => (isOfChannel(fault) ? model.channelOf(fault) : model.fedOf(fault)),
    columns: [
      { name: "FED", valueOf: (fault) => fault.fed, show: (fault) => choice.link(model.fedOf(fault), fault.fed) },
      { name: "Channel", valueOf: (fault) => fault.channel ?? -1, show: (fault) => fault.channel ?? "whole FED" },
      model.result.cabled && {
        name: "Module",
        valueOf: (fault) => modulesOf(fault)[0]?.detid ?? NaN,
        show: (fault) => interleaved(modulesOf(fault).map((module) => choice.link(module, module.detid)), ", "),
      },
      { name: "Reason", valueOf: (fault) => fault.reason },
      numberColumn("Events", (fault) => fault.count),
      numberColumn("Share of events", (fault) => fault.count / model.events, percent),
      momentColumn("First event", "first"),
      momentColumn("Last event", "last"),
    ],
  };
}

const TALLY_COLUMNS = [
  numberColumn("Data lost", (tally) => tally.lostShare, percent),
  numberColumn("Digis", (tally) => tally.digis),
  numberColumn("Occupancy", (tally) => tally.occupancy, percent),
  numberColumn("APV shots", (tally) => tally.shots),
];

function fedTable(model, choice) {
  return {
    id: "fed-table",
    heading: "FEDs",
    rows: worstFirst(model.feds.values(), (fed) => -fed.id),
    sortedBy: "Data lost",
    itemOf: (fed) => fed,
    columns: [
      { name: "FED", valueOf: (fed) => fed.id, show: (fed) => choice.link(fed, fed.id) },
      model.result.cabled && numberColumn("Cabled channels", (fed) => fed.channels.size),
      numberColumn("Events dropped", (fed) => fed.drops),
      numberColumn("Failing channels", (fed) => fed.failingChannels.length),
      ...TALLY_COLUMNS,
      numberColumn("Mean size (bytes)", (fed) => fed.sizes.bytes / fed.sizes.events),
      numberColumn("Largest (bytes)", (fed) => fed.sizes.largest),
    ],
  };
}

function deadAndHotCsv(modules) {
  const lines = modules.map((module) => [
    module.detid,
    module.state,
    `"${module.position.replace("φ", "phi")}"`,
    module.links.map(({ channel }) => `${channel.fed.id}/${channel.number}`).join(" "),
    module.digis,
    module.expected.toFixed(1),
  ]);
  const heading = ["detid", "state", "position", "fed_channels", "digis", "expected_digis"];
  return [heading, ...lines].map((line) => `${line.join(",")}\n`).join("");
}

function moduleTables(model, choice) {
  const modules = worstFirst(model.modules.values(), (module) => -module.detid);
  const flagged = modules.filter((module) => module.isFlagged);
  const naming = [
    { name: "Detid", valueOf: (module) => module.detid, show: (module) => choice.link(module, module.detid) },
    { name: "Position", valueOf: (module) => module.position },
  ];
  const href = `data:text/csv;charset=utf-8,${encodeURIComponent(deadAndHotCsv(flagged))}`;
  const rule = "The expected digis are those of a working module in the same layer or ring, or else in the rest of the tracker. ";
  return [{
    id: "dead-and-hot-table",
    heading: "Dead and hot modules",
    extra: note(rule, element("a", { href, download: "dead-and-hot-modules.csv" }, "Save as CSV")),
    rows: flagged,
    sortedBy: "Digis",
    itemOf: (module) => module,
    columns: [
      ...naming,
      { name: "Verdict", valueOf: (module) => module.state },
      numberColumn("Digis", (module) => module.digis),
      numberColumn("Expected", (module) => module.expected),
    ],
  }, {
    id: "module-table",
    heading: "Modules",
    rows: modules,
    sortedBy: "Data lost",
    itemOf: (module) => module,
    columns: [...naming, ...TALLY_COLUMNS, model.result.clustered && numberColumn("Clusters", (module) => module.clusters)],
  }];
}

function showTables(section, model, choice) {
  const ofModules = model.result.cabled ? moduleTables(model, choice) : [];
  for (const table of [reasonTable(model), faultTable(model, choice), fedTable(model, choice), ...ofModules]) {
    new Table(section, table, choice);
  }
}
