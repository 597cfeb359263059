// Unpacks the result that the page carries, and draws the page.
"use strict";

async function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

async function drawPage() {
  const [title, json] = await Promise.all([unpack("packed-title"), unpack("packed-result")]);
  if (title) document.title = document.querySelector("h1").textContent = `Strip tracker report: ${title}`;
  const model = new Model(JSON.parse(json));
  document.getElementById("scope").textContent = tellScope(model);

  const choice = new Choice(model);
  const show = (id, showSection) => showSection(document.getElementById(id), model, choice);
  show("verdict", showVerdict);
  await new Promise((resume) => setTimeout(resume)); // lets the browser paint the verdict
  maps.feds = show("feds", showFedMap);
  maps.tracker = show("tracker", showTrackerMap);
  show("trends", showTrends);
  show("histograms", showHistograms);
  show("tables", showTables);
  document.body.dataset.drawn = "true";
}

drawPage().catch((error) => {
  document.querySelector("header").append(notice(`This browser could not draw the report: ${error}`));
  throw error;
});
