// The details of a FED, a channel or a module: under the pointer, and for the one that was searched for or clicked.
"use strict";

function tallyFacts(tally) {
  return [
    ["Data lost", percent(tally.lostShare)],
    ["Digis", whole(tally.digis)],
    ["Occupancy", percent(tally.occupancy)],
    ["Over the reference", !Number.isNaN(tally.digiRatio) && (Number.isFinite(tally.digiRatio) ? rough(tally.digiRatio) : "it had no digis")],
    ["APV shots", whole(tally.shots)],
    ["Restored APVs", tally.restored > 0 && whole(tally.restored)],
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
  return factList(heading, factsOf(item, model));
}
