// Lays out one event by the module's strips. NaN stands where a strip has no such value.
"use strict";

/** The runs of strips for which `holds`, as `{from, to}`. */
function runsOf(count, holds) {
  const runs = [];
  for (let strip = 0; strip < count; ++strip) {
    if (!holds(strip)) continue;
    if (runs.at(-1)?.to === strip) ++runs.at(-1).to;
    else runs.push({ from: strip, to: strip + 1 });
  }
  return runs;
}

function medianOf(values) {
  const sorted = Float64Array.from(values).sort();
  return (sorted[sorted.length / 2 - 1] + sorted[sorted.length / 2]) / 2;
}

class Strips {
  constructor(event, calibrations) {
    this.channels = calibrations.map((channel, i) => ({ ...channel, ...event.channels[i], from: channel.pair * STRIPS_PER_CHANNEL }));
    this.clusters = (event.clusters ?? []).map((cluster, i) => (
      { ...cluster, label: i + 1, from: cluster.first, to: cluster.first + cluster.amplitudes.length }));
    this.count = Math.max(2, this.channels.at(-1).pair + 1) * STRIPS_PER_CHANNEL;
    for (const name of ["noise", "pedestal", "sent", "digi", "commonMode", "baseline", "signal"]) this[name] = Array(this.count).fill(NaN);
    for (const channel of this.channels) this.addChannel(channel);
  }

  addChannel(channel) {
    const { from, digis, kept = [] } = channel;
    const isRaw = channel.is_virgin || channel.is_processed;
    this.noise.splice(from, channel.noise?.length ?? 0, ...(channel.noise ?? []));
    this.pedestal.splice(from, channel.pedestals?.length ?? 0, ...(channel.pedestals ?? []));
    // Suppression leaves out the channels that the FED has suppressed, but for those of hybrid data.
    const isSuppressedHere = isRaw || kept.length > 0;
    for (const [strip, adc] of isSuppressedHere ? kept : digis) this.digi[strip] = adc;
    for (const [strip, adc] of isSuppressedHere ? digis : []) this.sent[strip] = adc;

    const pedestalOf = (strip) => (channel.is_virgin ? this.pedestal[strip] : 0);
    for (const apv of [0, 1]) {
      const strips = Array.from({ length: STRIPS_PER_APV }, (_, i) => from + apv * STRIPS_PER_APV + i);
      const commonMode = isRaw ? medianOf(strips.map((strip) => this.sent[strip] - pedestalOf(strip))) : channel.medians?.[apv] ?? NaN;
      for (const strip of strips) {
        this.commonMode[strip] = commonMode;
        if (isRaw) this.baseline[strip] = pedestalOf(strip) + commonMode;
        this.signal[strip] = this.sent[strip] - this.baseline[strip];
      }
    }
  }

  channelOf(strip) { return this.channels.find((channel) => channel.pair === Math.floor(strip / STRIPS_PER_CHANNEL)); }
  isBad(strip) { return this.channelOf(strip)?.bad?.[strip % STRIPS_PER_CHANNEL] ?? false; }
  /** The least ADC value that passes, as the clusterizer rounds it. */
  threshold(factor) { return this.noise.map((noise) => Math.floor(Math.fround(noise * factor))); }
}
