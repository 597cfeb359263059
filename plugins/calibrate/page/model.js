// Turns the tables of a calibration into FEDs, channels and modules that refer to each other.
"use strict";

/** The means over those of some channels that are calibrated. They are NaN if none is. */
function meansOf(channels) {
  const calibrated = channels.filter((channel) => Number.isFinite(channel.noise));
  const mean = (key) => sum(calibrated, (channel) => channel[key]) / calibrated.length;
  return { pedestal: mean("pedestal"), noise: mean("noise"), bad: calibrated.length > 0 ? sum(calibrated, (channel) => channel.bad) : NaN };
}

class Calibration {
  feds = new Map();
  modules = new Map();
  sites = trackerSites();

  constructor(result) {
    this.result = result;
    this.channels = rowsOf(result.channels).map((row) => this.addChannel(row));
    for (const module of this.modules.values()) Object.assign(module, meansOf(module.links.map((link) => link.channel)));
    for (const fed of this.feds.values()) Object.assign(fed, meansOf([...fed.channels.values()]));
  }

  addChannel({ fed: id, channel: number, detid, pair, events, pedestal, noise, bad }) {
    const fed = obtain(this.feds, id, () => ({ id, channels: new Map(), modules: [] }));
    const module = obtain(this.modules, detid, () => ({ detid, links: [], position: this.sites.get(detid)?.position ?? "no known place" }));
    const channel = { fed, number, pair, modules: [module], events, pedestal: pedestal ?? NaN, noise: noise ?? NaN, bad: bad ?? NaN };
    fed.channels.set(number, channel);
    if (!fed.modules.includes(module)) fed.modules.push(module);
    module.links.push({ pair, channel });
    return channel;
  }

  detailsOf(item) {
    const nameOf = (channel) => `FED ${channel.fed.id} channel ${channel.number}`;
    const values = Number.isFinite(item.noise)
      ? [["Pedestal", `${rough(item.pedestal)} ADC`], ["Noise", `${rough(item.noise)} ADC`], ["Bad strips", whole(item.bad)]]
      : [["Not calibrated", "too few events"]];
    if (isModule(item)) {
      const links = item.links.map(({ pair, channel }) => `pair ${pair}: ${nameOf(channel)}`).join("\n");
      return factList(`Module ${item.detid}`, [["Position", item.position], ["FED channels", links], ...values]);
    }
    if (!isChannel(item)) return factList(`FED ${item.id}`, [["Cabled", counted(item.channels.size, "channel")], ...values]);
    const [module] = item.modules;
    return factList(nameOf(item), [["Module", `${module.detid}\n${module.position}`], ["Events", whole(item.events)], ...values]);
  }
}
