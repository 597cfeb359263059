// Failing FEDs and channels, and dead and hot modules. docs/monitoring.md gives the reasons for these numbers.
"use strict";

const FAILING = { share: 0.001, events: 1000 };
const LEAST_PEERS = 8;
const DEAD = { mostShare: 0.05, leastExpected: 150 };
const HOT = { leastFactor: 5, leastExcess: 800 };

/** In a long run nearly everything is dropped now and then. It is failing if that reaches either number. */
function judgeReadout(model) {
  const least = Math.min(FAILING.share * model.events, FAILING.events);
  for (const fed of model.feds.values()) {
    for (const part of [fed, ...fed.channels.values()]) part.isFailing = part.drops > 0 && part.drops >= least;
  }
}

/** Compares each module with the median of its layer or ring, over the events in which its channels delivered. */
function judgeModules(modules) {
  const delivering = modules.filter((module) => module.site && module.live > 0);
  for (const peers of grouped(delivering, (module) => module.site.peers).values()) {
    if (peers.length < LEAST_PEERS) continue;
    const usual = quantile(Float64Array.from(peers, (module) => module.digis / module.live).sort(), 0.5);
    for (const module of peers) {
      const expected = (module.expected = usual * module.live);
      if (canBeFoundDead(module) && module.digis <= DEAD.mostShare * expected) module.state = "dead";
      if (module.digis >= Math.max(HOT.leastFactor * expected, expected + HOT.leastExcess)) module.state = "hot";
    }
  }
}

const canBeFoundDead = (module) => module.expected >= DEAD.leastExpected;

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
