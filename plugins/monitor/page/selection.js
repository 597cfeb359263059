// The details of a FED, a channel or a module: under the pointer, and for the one that was searched for or clicked.
"use strict";

/** The two maps of the page, under the keys `feds` and `tracker`. */
const maps = {};

function tallyFacts(tally) {
  return [
    ["Data lost", percent(tally.lostShare)],
    ["Digis", whole(tally.digis)],
    ["Occupancy", percent(tally.occupancy)],
    ["APV shots", whole(tally.shots)],
    ["Mean median", tally.medians > 0 && `${rough(tally.meanMedian)} ADC`],
  ];
}

function faultLines(channels, model) {
  const lines = (name, faults) => faults.map((fault) => `${name}: ${tellFault(fault, model)}`);
  const feds = [...new Set(channels.map((channel) => channel.fed))];
  return [
    ...feds.flatMap((fed) => lines(`FED ${fed.id}`, fed.faults)),
    ...channels.flatMap((channel) => lines(channel.name, channel.faults)),
  ].join("\n");
}

function moduleFacts(module, model) {
  return [
    ["Position", module.site ? module.position.replace(`${module.site.peers}, `, "$&\n") : module.position],
    ["FED channels", module.links.map(({ pair, channel }) => `pair ${pair}: ${channel.name}`).join("\n")],
    ...tallyFacts(module),
    ["Digis expected", module.expected > 0 && whole(module.expected)],
    ["Clusters", model.result.clustered && whole(module.clusters)],
    ["Verdict", STATE_CLASSES[stateClassOf(module)]?.name],
    ["Faults", faultLines(module.links.map((link) => link.channel), model)],
  ];
}

function channelFacts(channel, model) {
  return [
    ["Module", channel.modules.map((module) => `${module.detid}\n${module.position}`).join("\n")],
    ...tallyFacts(channel),
    ["Faults", faultLines([channel], model)],
  ];
}

function fedFacts(fed, model) {
  const { events, bytes, largest } = fed.sizes;
  return [
    ["Events", whole(events)],
    ["Size", events > 0 && `mean ${whole(bytes / events)} bytes\nlargest ${whole(largest)} bytes`],
    ["Cabled", model.result.cabled && `${counted(fed.channels.size, "channel")}\n${counted(fed.modules.length, "module")}`],
    ...tallyFacts(fed),
    ["Faults of the FED", fed.faults.map((fault) => tellFault(fault, model)).join("\n")],
    ["Faults of its channels", tellCounts(fed.channelFaults)],
  ];
}

function detailsOf(item, model) {
  let heading = `FED ${item.id}`;
  let factsOf = fedFacts;
  if (item instanceof Module) [heading, factsOf] = [`Module ${item.detid}`, moduleFacts];
  if (item instanceof Channel) [heading, factsOf] = [item.name, channelFacts];
  const facts = factsOf(item, model).filter(([, value]) => value);
  const terms = facts.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value)));
  return [element("strong", {}, heading), element("dl", {}, terms)];
}

/** Shows `content` beside the pointer, or nothing if it is null. */
function showTooltip(content, pointer) {
  const tooltip = document.getElementById("tooltip");
  tooltip.hidden = content === null;
  if (content === null) return;
  tooltip.replaceChildren(...content);
  const beside = (at, size, room) => Math.max(0, at + 16 + size < room ? at + 16 : at - 16 - size);
  tooltip.style.left = `${beside(pointer.clientX, tooltip.offsetWidth, document.documentElement.clientWidth)}px`;
  tooltip.style.top = `${beside(pointer.clientY, tooltip.offsetHeight, innerHeight)}px`;
}

/** The FED or module that the search box names. Maps mark it, and tables keep only its rows. */
class Choice {
  item = null;
  listeners = [];

  constructor(model) {
    this.model = model;
    this.box = document.getElementById("search");
    this.box.oninput = () => this.search();
    this.box.onkeydown = (event) => event.key === "Enter" && this.scrollToItem();
  }

  search() {
    const text = this.box.value.trim();
    const id = Number(text.replace(/^(fed|detid|module)/i, "").replace(/[\s,]/g, ""));
    this.item = this.model.feds.get(id) ?? this.model.modules.get(id) ?? null;
    const panel = document.getElementById("selection");
    panel.hidden = text === "";
    const miss = this.model.sites.has(id)
      ? `Module ${id} (${this.model.sites.get(id).position}) is not cabled.`
      : `This report has no FED or module “${text}”.`;
    panel.replaceChildren(...(this.item ? detailsOf(this.item, this.model) : [miss]));
    for (const listener of this.listeners) listener();
  }

  choose(item) {
    this.box.value = item instanceof Module ? item.detid : `FED ${item.id}`;
    this.search();
  }

  scrollToItem() {
    (this.item instanceof Module ? maps.tracker : maps.feds).scrollToChoice();
  }

  /** Whether `item` is the chosen one, or is wired to it. */
  covers(item) {
    if (item instanceof Channel) return item.fed === this.item || item.modules.includes(this.item);
    if (item instanceof Module) return item === this.item || item.links.some((link) => link.channel.fed === this.item);
    return item === this.item || item.modules.includes(this.item);
  }

  link(item, text) {
    const onclick = (event) => {
      event.preventDefault();
      this.choose(item);
      this.scrollToItem();
    };
    return element("a", { href: "#", onclick }, text);
  }
}
