// The two maps of the report.
"use strict";

const MOST_RINGED_MODULES = 40;
/** More rings than this would hide the map. */
const MOST_RINGS = 8;

/** For each failing FED, if they are few, a channel to ring and the words beside it. */
function ringsFor(model) {
  const rings = new Map();
  for (const fed of model.feds.values()) {
    const channels = [...fed.channels.values()];
    const failing = fed.failingChannels;
    if (fed.isFailing) rings.set(channels[Math.floor(channels.length / 2)], `FED ${fed.id}`);
    else if (failing.length > 0) rings.set(failing[0], failing.length === 1 ? failing[0].name : `FED ${fed.id}`);
  }
  return rings.size <= MOST_RINGS ? rings : new Map();
}

function showFedMap(section, model, choice) {
  const { lost, occupancy, shots, restored, median, ratio } = QUANTITIES;
  const rings = ringsFor(model);
  section.append(note(FED_MAP_NOTE));
  return new CellMap(section, {
    ...fedLayout(model, model.result.cabled ? "not cabled" : "not in the data"),
    quantities: [
      lost, model.reference && ratio, occupancy, shots, model.total.restored > 0 && restored,
      model.total.medians > 0 && median].filter(Boolean),
    markOf: (channel, quantity) => quantity === lost && rings.get(channel),
  }, model, choice);
}

function showTrackerMap(section, model, choice) {
  if (!model.result.cabled) {
    section.append(note("The map needs a cabling, which tells the module of each channel."));
    return null;
  }
  const { lost, occupancy, relative, state, clusters, shots, restored, median, ratio } = QUANTITIES;
  const modules = [...model.modules.values()];
  const ifFew = (wordsOf) => (modules.filter(wordsOf).length <= MOST_RINGED_MODULES ? wordsOf : () => false);
  const [finding, change] = [ifFew((module) => module.isFlagged && module.state), ifFew((module) => module.change)];
  const quantities = [
    model.reference?.result.cabled && ratio,
    ...(model.total.live > 0 ? [occupancy, relative, state, shots] : []),
    model.total.restored > 0 && restored,
    model.result.clustered && clusters, lost, model.total.medians > 0 && median];
  section.append(trackerMapNote(model));
  return new CellMap(section, {
    ...trackerLayout(model),
    quantities: quantities.filter(Boolean),
    markOf: (module, quantity) => (quantity === ratio ? change : finding)(module),
  }, model, choice);
}
