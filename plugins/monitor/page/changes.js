// What is new since the reference run, and what has recovered.
"use strict";

const MOST_CHANGES = 8;

/** The FED, channel or module of a row of the changes. */
function itemOfChange(row, model) {
  if (row.problem.endsWith("module")) return model.moduleOf(row);
  return row.channel === null ? model.fedOf(row) : model.channelOf(row);
}

function changeLink(row, model, choice) {
  if (row.strip !== null) return stripLink(row, model, choice);
  const item = itemOfChange(row, model);
  if (isModule(item)) return choice.link(item, `Module ${item.detid}`);
  return isChannel(item) ? choice.link(item.modules[0] ?? item.fed, item.name) : choice.link(item, `FED ${item.id}`);
}

/** The problem as the run `of` has it. */
function tellProblem(row, of) {
  if (row.strip !== null) return tellStrip(of.strips.find((strip) => ["fed", "channel", "strip"].every((key) => strip[key] === row[key])));
  const item = itemOfChange(row, of);
  if (isModule(item)) return `: ${item.state}${tellDigis(item).replace(":", ", with")}`;
  if (row.problem === "out-of-step FED") return tellMismatch(item, of);
  return tellWorstParts(dropsOf([item]).map((fault) => tellFault(fault, of)));
}

function tellChange(row, model, choice) {
  const item = itemOfChange(row, model);
  const placeOf = (module) => (row.strip === null ? `Module ${module.detid}, ${module.position}` : module.position);
  const places = isChannel(item) ? item.modules.map(placeOf).join("; ") : item.position;
  const problem = row.change === "recovered" ? [", in the reference", tellProblem(row, model.reference)] : tellProblem(row, model);
  return [changeLink(row, model, choice), problem, element("div", { className: "note" }, places ?? "")];
}

/** The first of each kind of problem, then the second of each, and so on, so that a short list shows all kinds. */
function mixedKinds(rows) {
  const ranked = [...grouped(rows, (row) => row.problem).values()].flatMap((alike) => alike.map((row, rank) => ({ row, rank })));
  return worstFirst(ranked, ({ rank }) => -rank).map(({ row }) => row);
}

function showChanges(section, model, choice) {
  const { changes } = model.result;
  const list = (change, heading) => {
    const rows = model.changes.filter((row) => row.change === change);
    const first = mixedKinds(oneStripEach(rows)).slice(0, MOST_CHANGES);
    return findings(`${change}-problems`, heading, rows, (row) => tellChange(row, model, choice), first);
  };
  section.append(element("div", {},
    note(`Reference: ${tellScope(model.reference)}`),
    headline(changes),
    !model.reference.result.complete && notice("The job of the reference ended early with an error."),
    changes.notes.map((text) => note(text)),
    element("div", { className: "findings" }, list("new", "New"), list("recovered", "Recovered"))));
}

function changeTable(model, choice) {
  const order = ["known", "unclear", "recovered", "new"];
  return {
    id: "change-table",
    heading: "Changes since the reference",
    rows: model.changes,
    sortedBy: "Change",
    itemOf: (row) => itemOfChange(row, model),
    columns: [
      { name: "Change", valueOf: (row) => order.indexOf(row.change), show: (row) => row.change },
      { name: "Problem", valueOf: (row) => row.problem },
      { name: "Where", valueOf: (row) => row.fed ?? row.detid, show: (row) => changeLink(row, model, choice) },
    ],
  };
}
