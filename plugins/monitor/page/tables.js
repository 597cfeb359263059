// The tables of the report.
"use strict";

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

function lumiTable(model) {
  const perEvent = (name, column) => numberColumn(name, (row) => row[column] / row.events, rough);
  return {
    id: "lumi-table",
    heading: "Lumi sections",
    rows: model.lumis,
    sortedBy: "FEDs dropped per event",
    columns: [
      { name: "Section", valueOf: (row) => row.run * 2 ** 20 + row.lumi, show: (row) => `${row.run}:${row.lumi}:*` },
      numberColumn("Events", (row) => row.events),
      perEvent("FEDs dropped per event", "fed_faults"),
      perEvent("Channels dropped per event", "channel_faults"),
      numberColumn("Occupancy", (row) => row.digis / row.live_channels / STRIPS_PER_CHANNEL, percent),
      model.result.clustered && perEvent("Clusters per event", "clusters"),
    ],
  };
}

function showTables(section, model, choice) {
  const tables = [
    model.reference && changeTable(model, choice),
    reasonTable(model),
    faultTable(model, choice),
    model.lumis.length > 1 && lumiTable(model),
    fedTable(model, choice),
    ...(model.result.cabled ? moduleTables(model, choice) : []),
    model.strips.length > 0 && stripTable(model, choice),
  ];
  for (const table of tables.filter(Boolean)) new Table(section, table, choice);
}
