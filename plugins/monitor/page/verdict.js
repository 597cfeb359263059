// Shows the monitor's verdict, and the worst FEDs and modules with their faults.
"use strict";

const MOST_FINDINGS = 5;
const MOST_PARTS = 2;

function tellScope(model) {
  const { result, events } = model;
  if (events === 0) return "No events.";
  const { first, last } = result;
  const runs = first.run === last.run ? ` of run ${first.run}` : ` of runs ${first.run} to ${last.run}`;
  const span = events === 1 ? model.nameOf(first) : `from ${model.nameOf(first)} to ${model.nameOf(last)}`;
  const conditions = result.conditions.length > 0 ? `Conditions: ${result.conditions.join(", ")}` : "No conditions";
  return `${counted(events, "event")}${last.run === 0 ? "" : runs}, ${events === 1 ? "event " : ""}${span}. ${conditions}.`;
}

function headline({ alarm, headline: text, loss = "", outages = [] }) {
  return element("div", { className: alarm ? "headline alarm" : "headline" },
    element("strong", {}, text), ` ${loss}`, outages.map((outage) => element("p", {}, outage)));
}

function faultTotals(model) {
  const line = (noun, faults) => {
    const counts = countsByReason(faults).map(([reason, count]) => (
      [`${whole(count)} `, element("code", { title: MEANINGS.get(reason) ?? "" }, reason)]));
    return faults.length > 0 && element("p", {},
      `${counted(countOf(faults), noun)}${model.events > 1 ? " over all events" : ""}: `, interleaved(counts, ", "), ".");
  };
  return element("div", { id: "fault-totals" },
    line("FED fault", model.fedFaults.filter(isDrop)),
    line("channel fault", model.channelFaults.filter(isDrop)),
    line("warning", [...model.fedFaults, ...model.channelFaults].filter((fault) => !isDrop(fault))));
}

function caveats({ result, events, total, feds }) {
  const unread = [...feds.values()].filter((fed) => fed.channels.size === 0 && fed.faults.length === 0).length;
  return [
    !result.complete && notice("The job ended early with an error, so this report covers only part of its input."),
    events > 0 && !result.cabled && notice(
      "There is no cabling, so inputs without a fibre count as faults, mostly as unlocked or fe_absent. Cabling (",
      element("code", {}, "--conditions"),
      ") would leave them out, and add missing FEDs, the tracker map, and dead and hot modules."),
    result.verdict.notes.map((text) => note(text)),
    unread > 0 && note(`In the data but not in the cabling, and so not read: ${counted(unread, "FED")}.`),
    total.live + total.lost < total.slots && note(
      "Channels that are not zero-suppressed have no occupancy, and are not judged dead or hot."),
  ];
}

function tellWorstParts(parts) {
  const rest = parts.length - MOST_PARTS;
  return `: ${parts.slice(0, MOST_PARTS).join("; ")}${rest > 0 ? `; and ${rest} more` : ""}.`;
}

const dropsOf = (parts) => worstFirst(parts.flatMap((part) => part.faults).filter(isDrop), (fault) => fault.count);

function tellFed(fed, model) {
  const own = dropsOf(fed.isFailing ? [fed] : []);
  const byReason = worstFirst(grouped(dropsOf(fed.failingChannels), (fault) => fault.reason), ([, alike]) => countOf(alike));
  const parts = [
    ...own.map((fault) => tellFault(fault, model)),
    ...byReason.map(([reason, alike]) => `${reason} on ${counted(alike.length, "channel")}`),
  ];
  const reason = own[0]?.reason ?? byReason[0][0];
  const loss = model.result.cabled && `${percent(fed.lostShare)} of its data lost. `;
  return [tellWorstParts(parts), element("div", { className: "note" }, loss, `${reason}: ${MEANINGS.get(reason) ?? "unknown"}`)];
}

/** Without cabling, dropped FEDs come first, because inputs without a fibre would otherwise outrank them. */
function worstFeds(feds, model) {
  const byLoss = worstFirst(feds, (fed) => fed.lost);
  return model.result.cabled ? byLoss : worstFirst(byLoss, (fed) => (fed.isFailing ? fed.drops : 0));
}

/** Channels of a module that have failed alike are named together. */
function tellChannels(module, model) {
  const faults = dropsOf(module.failingChannels);
  const parts = [...grouped(faults, (fault) => `${fault.fed} ${tellFault(fault, model)}`).values()].map((alike) => {
    const numbers = alike.map((fault) => fault.channel).sort((a, b) => a - b).join(", ");
    return `FED ${alike[0].fed} channel${alike.length > 1 ? "s" : ""} ${numbers} ${tellFault(alike[0], model)}`;
  });
  return tellWorstParts(parts);
}

const tellMismatch = (fed, model) => tellWorstParts(fed.faults.filter(isMismatch).map((fault) => tellFault(fault, model)));

const tellDigis = (module) => `: ${counted(module.digis, "digi")}, where ${whole(module.expected)} are expected.`;

/** Lists the `first` of the `items`. */
function findings(id, heading, items, tell, first = items.slice(0, MOST_FINDINGS)) {
  const more = items.length - first.length;
  return items.length > 0 && element("div", { id },
    element("h3", {}, heading),
    element("ol", {}, first.map((item) => element("li", {}, tell(item)))),
    more > 0 && note(`${whole(more)} more ${more === 1 ? "is" : "are"} in the `, element("a", { href: "#tables" }, "tables"), "."));
}

function showVerdict(section, model, choice) {
  const modules = [...model.modules.values()];
  const dead = worstFirst(modules.filter((module) => module.state === "dead"), (module) => module.expected);
  const hot = worstFirst(modules.filter((module) => module.state === "hot"), (module) => module.digis - module.expected);
  // With more failing channels than one module has, the FED is named too.
  const tolerated = model.result.cabled ? MOST_CHANNELS_OF_A_MODULE : 0;
  const feds = [...model.feds.values()].filter((fed) => fed.isFailing || fed.failingChannels.length > tolerated);
  const drops = new Map(modules.map((module) => [module, sum(module.failingChannels, (channel) => channel.drops)]));
  const failing = worstFirst(modules.filter((module) => drops.get(module) > 0), (module) => drops.get(module));
  const ofModule = (tell) => (module) => (
    [choice.link(module, `Module ${module.detid}`), tell(module, model), element("div", { className: "note" }, module.position)]);

  const outOfStep = model.result.verdict.out_of_step_feds.map((fed) => model.fedOf({ fed }));
  const strips = worstFirst(model.strips, (strip) => Math.abs(strip.digis - strip.expected_digis));

  section.append(element("div", {},
    model.reference && element("h2", {}, "All problems of this run"),
    headline(model.result.verdict),
    faultTotals(model),
    caveats(model),
    element("div", { className: "findings" },
      findings("worst-feds", "Worst FEDs", worstFeds(feds, model),
        (fed) => [choice.link(fed, `FED ${fed.id}`), tellFed(fed, model)]),
      findings("out-of-step-feds", "FEDs out of step with their event", outOfStep, (fed) => [
        choice.link(fed, `FED ${fed.id}`), tellMismatch(fed, model),
        element("div", { className: "note" }, "Its data are kept, and may be those of another event.")]),
      findings("worst-modules", "Modules with failing channels", failing, ofModule(tellChannels)),
      findings("dead-modules", "Dead modules", dead, ofModule(tellDigis)),
      findings("hot-modules", "Hot modules", hot, ofModule(tellDigis)),
      findings("odd-strips", "Hot and dead strips", strips, (strip) => [stripLink(strip, model, choice), tellStrip(strip)],
        oneStripEach(strips).slice(0, MOST_FINDINGS)))));
}
