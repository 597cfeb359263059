// Draws the report.
"use strict";

startPage(async () => {
  const [title, result, reference] = await Promise.all(["packed-title", "packed-result", "packed-reference"].map(unpack));
  if (title) setTitle(`Strip tracker report: ${title}`);
  const model = new Model(JSON.parse(result));
  if (model.result.changes) model.compareWith(new Model(JSON.parse(reference)));
  document.getElementById("scope").textContent = tellScope(model);

  const choice = new Choice(model);
  const show = (id, showSection) => {
    for (const part of document.querySelectorAll(`#${id}, nav a[href="#${id}"]`)) part.hidden = false;
    return showSection(document.getElementById(id), model, choice);
  };
  if (model.reference) show("changes", showChanges);
  show("verdict", showVerdict);
  await new Promise((resume) => setTimeout(resume)); // lets the browser paint the verdict
  maps.feds = show("feds", showFedMap);
  maps.tracker = show("tracker", showTrackerMap);
  show("trends", showTrends);
  show("histograms", showHistograms);
  if (model.strips.length > 0) show("strips", showStrips);
  show("tables", showTables);
});
